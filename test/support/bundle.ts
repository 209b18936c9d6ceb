import { generateKeyPairSync, sign } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { parse } from 'yaml';
import { CaseFile, type State } from '../../src/contract/case.ts';
import type { Certificate } from '../../src/contract/certificate.ts';
import type { JobEvent } from '../../src/contract/events.ts';
import { HostFile } from '../../src/contract/host.ts';
import { treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import type { QualifiedJob } from '../../src/lab/proof/bundle/certificate.ts';
import type { ExportContents } from '../../src/lab/proof/bundle/contents.ts';
import { SUMMED } from '../../src/lab/proof/bundle/format.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { writeExport } from '../../src/lab/proof/bundle/write.ts';

const root = mkdtempSync(join(tmpdir(), 'bugwalk bündle '));
afterAll(() => rm(root, { recursive: true, force: true }));

export const tempDir = () => mkdtempSync(join(root, 'dir-'));
export const newKey = () => generateKeyPairSync('ed25519').privateKey;
export const key = newKey();

export const plus = (tree: Tree, files: Record<string, Buffer | string>): Tree =>
  new Map([...tree, ...treeOf(files)]);

const hostText = `version: 1
name: shop
install: npm ci
build: npm run build
start: node src/server.js
ready: /health
suite: { runner: playwright, command: npx playwright test }
source: ["src/**"]
`;
const caseText = `version: 1
title: Large orders are charged for delivery
host: shop
signature: { inputs: an order, precondition: cold, assertion_that_fails: free, actual_output: paid, env: any }
detects: [{ check: ships free at the threshold, fails_with: delivery fee }]
`;
export const CLEAN_LINE = 'return basketTotal >= FREE_SHIPPING_FROM ? 0 : flatRate;';
const BUGGY_LINE = 'return basketTotal > FREE_SHIPPING_FROM ? 0 : flatRate;';
const source = (line: string) => `export function shippingFee(basketTotal, flatRate) {\n  ${line}\n}\n`;
const patch = (from: string, to: string) =>
  `--- a/src/shipping.js\n+++ b/src/shipping.js\n@@ -2 +2 @@\n-  ${from}\n+  ${to}\n`;
export const HELPER = 'export const order = (request, total) =>\n  request.post(`/orders?total=${total}`);\n';

export function sampleContents(): ExportContents {
  const clean = treeOf({
    'package.json': '{ "name": "shop" }\n',
    'src/server.js': "import './shipping.js';\n",
    'src/shipping.js': source(CLEAN_LINE),
  });
  return {
    hostText,
    hostFile: HostFile.parse(parse(hostText)),
    clean,
    buggy: plus(clean, { 'src/shipping.js': source(BUGGY_LINE) }),
    caseFiles: treeOf({
      'case.yaml': caseText,
      'bug.patch': patch(CLEAN_LINE, BUGGY_LINE),
      'report.md': 'I spent exactly fifty euros and still had to pay for delivery.\n',
      'checks/fee.spec.ts': "import { order } from './helper.ts';\ntest('ships free at the threshold');\n",
      'checks/helper.ts': HELPER,
      'probes/stub-only-fifty.patch': patch(BUGGY_LINE, 'return basketTotal === 50 ? 0 : flatRate;'),
    }),
    caseFile: CaseFile.parse(parse(caseText)),
    checks: [
      {
        id: 'fee.spec.ts › ships free at the threshold',
        title: 'ships free at the threshold',
        detects: true,
      },
      { id: 'fee.spec.ts › charges a small basket', title: 'charges a small basket', detects: false },
    ],
    baseline: {
      passed: ['adds', 'lists'].map(testNamed),
      setAside: [{ ...testNamed('sends mail'), why: 'flickers' }],
      faults: [],
      servers: ['lab'],
      ports: [],
      browser: true,
    },
  };
}

export function testNamed(title: string) {
  return { suite: '', file: 'tests/shop.spec.ts', path: [], title, occurrence: 1 };
}

/** The journal of an admission that began by taking the baseline. */
export function sampleRecord({ checks } = sampleContents()): QualifiedJob {
  const copy = (id: string, state: State, rounds = 1, suite = true) => ({ id, state, rounds, suite });
  const five = [1, 2, 3, 4, 5];
  const copies = [
    copy('clean', 'clean'),
    ...five.map((n) => copy(`buggy ${n}`, 'buggy', n === 1 ? 20 : 1)),
    ...five.map((n) => copy(`fixed ${n}`, 'fixed', n === 1 ? 20 : 1, n === 1)),
    copy('partial-euros', 'partial'),
    copy('stub-only-fifty', 'stub'),
    copy('alternative-negated', 'alternative'),
  ];
  const run = ({ id, state, rounds, suite }: ReturnType<typeof copy>): JobEvent[] => [
    { type: 'reused', copy: id, phase: 'install', from: 'cache' },
    { type: 'phase_ended', copy: id, phase: 'start', ok: true, ms: 100.25 },
    ...(suite
      ? [{ type: 'suite_ran', copy: id, passed: 2, failed: 0, notRun: 0, tests: sha256('') } as const]
      : []),
    ...Array.from({ length: rounds }).flatMap((_, round) =>
      checks.map((check): JobEvent => {
        const fails = check.detects && ['buggy', 'partial', 'stub'].includes(state);
        const ending = fails ? ({ outcome: 'failed', message: 'delivery fee at /home/ada' } as const) : {};
        return { type: 'check_ran', copy: id, round, check: check.id, outcome: 'passed', ms: 5, ...ending };
      }),
    ),
    { type: 'copy_ended', copy: id, status: 'ran' },
  ];
  const baseline = copy('baseline 1', 'clean', 0);
  const events: JobEvent[] = [
    { type: 'environment', sandbox: 'local', platform: 'linux-x64', tools: { node: '20.20.2' } },
    { type: 'plan', copies: [baseline], checks: [] },
    ...run(baseline),
    { type: 'note', level: 'warning', text: 'Look in /home/ada' },
    { type: 'plan', copies, checks },
    ...copies.toReversed().flatMap(run),
  ];
  const result = { verdict: 'qualified', profile: 'admission', reasons: [], copies, warnings: [], job: 'j' };
  return {
    job: {
      id: 'j',
      kind: 'qualify',
      subject: '/home/ada/cases/off-by-one',
      status: 'finished',
      startedAt: 1_800_000_000_000,
      endedAt: 1_800_000_090_000,
      result,
    },
    entries: events.map((event, seq) => ({ ...event, seq, at: seq })),
    reportApproved: false,
    intent: 'documented',
    earlierRejections: [],
  };
}

export async function exported(contents = sampleContents(), signWith = key): Promise<string> {
  const dir = join(tempDir(), 'export');
  await writeExport(dir, contents, sampleRecord(contents), signWith);
  return dir;
}

export async function verified(dir: string, trusted?: string) {
  const result = await verifyExport(dir, trusted);
  if (!result.ok) throw new Error(result.problems.join('\n'));
  return result;
}

export async function problemsOf(dir: string, trusted?: string): Promise<string> {
  const result = await verifyExport(dir, trusted);
  if (result.ok) throw new Error('The export verified.');
  return result.problems.join('\n');
}

export async function recomputeSums(dir: string): Promise<void> {
  const lines = SUMMED.map(async (name) => `${sha256(await readFile(join(dir, name)))}  ${name}\n`);
  await writeFile(join(dir, 'SHA256SUMS'), await Promise.all(lines));
}

export interface Statement {
  subject: { name: string; digest: { sha256: string } }[];
  predicate: Certificate;
}
export interface Envelope {
  payload: string;
  payloadType: string;
  signatures: { sig: string; keyid?: string }[];
}

export async function editEnvelope(dir: string, edit: (envelope: Envelope) => unknown): Promise<void> {
  const path = join(dir, 'certificate.json');
  const envelope = JSON.parse(await readFile(path, 'utf8')) as Envelope;
  await edit(envelope);
  await writeFile(path, JSON.stringify(envelope));
  await recomputeSums(dir);
}

/** Signs whatever the folder now holds, spelling out DSSE's encoding apart from the product's. */
export const signAgain = (dir: string, edit?: (statement: Statement) => unknown) =>
  editEnvelope(dir, async (envelope) => {
    const statement = JSON.parse(Buffer.from(envelope.payload, 'base64').toString()) as Statement;
    for (const item of statement.subject) item.digest.sha256 = sha256(await readFile(join(dir, item.name)));
    edit?.(statement);
    const body = JSON.stringify(statement);
    const signed = `DSSEv1 28 application/vnd.in-toto+json ${Buffer.byteLength(body)} ${body}`;
    envelope.payload = Buffer.from(body).toString('base64');
    envelope.signatures = [{ sig: sign(null, Buffer.from(signed), key).toString('base64') }];
  });
