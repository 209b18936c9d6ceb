import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Certificate } from '../../src/contract/certificate.ts';
import { LIMITS } from '../../src/lab/core/tree/limits.ts';
import { codes, tempDir, workspace } from '../support/cli.ts';
import { checksWithSwitch, copyOf, edit, noDocker, unpack } from '../support/exports.ts';
import { BUGGY, RIGHT_FIX, writeFiles, writeTinyCase } from '../support/fixtures.ts';

const author = workspace();
const root = tempDir();
const flag = join(tempDir(), 'switch');
const tiny = writeTinyCase(root, { case: { 'checks/search.spec.ts': checksWithSwitch(flag) } });
const out = join(tempDir(), 'the export');
const fix = join(writeFiles(tempDir(), { 'fix.patch': RIGHT_FIX }), 'fix.patch');
const env = noDocker();

async function exporting(kase: string, by = author) {
  const dir = join(tempDir(), 'out');
  return { dir, ...(await by.run(['export', kase, '--out', dir])) };
}

async function expectNoExport(kase: string, why: string, by = author) {
  const { code, json, dir } = await exporting(kase, by);
  expect([code, json.error, existsSync(dir)]).toEqual([2, expect.stringContaining(why), false]);
}

const bundlesIn = (dir: string) =>
  ['agent', 'grader'].map((name) => readFileSync(join(dir, `${name}.tar.gz`)));
const certificateIn = async (dir: string): Promise<Certificate> =>
  (await author.run(['verify', dir])).json.certificate;

beforeAll(async () => {
  expect((await author.run(['qualify', tiny.case])).json).toMatchObject({ verdict: 'qualified' });
  expect((await author.run(['export', tiny.case, '--out', out])).code).toBe(0);
});

describe('export', () => {
  test('sha256sum accepts the folder', () => {
    const said = execFileSync('sha256sum', ['-c', 'SHA256SUMS'], {
      cwd: out,
      env: { PATH: process.env.PATH },
    });
    expect(said.toString().match(/: OK$/gm)).toHaveLength(5);
  });

  test('the agent bundle is the buggy tree, with one timestamp and no history', () => {
    const dir = unpack(join(out, 'agent.tar.gz'));
    const files = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(dir, path)).isFile(),
    );
    const app = [
      'README.md',
      'bugwalk.yaml',
      'package.json',
      'src/search.js',
      'src/server.js',
      'test/items.test.js',
    ];
    expect(files.sort()).toEqual(['REPORT.md', 'RUNNING.md', ...app.map((path) => `app/${path}`)]);
    expect(new Set(files.map((path) => statSync(join(dir, path)).mtimeMs)).size).toBe(1);
    expect(readFileSync(join(dir, 'app/src/search.js'), 'utf8')).toBe(BUGGY);
  });

  test('the certificate says what ran', async () => {
    const { copies, ...rest } = await certificateIn(out);
    expect(rest).toMatchObject({
      verdict: 'qualified',
      profile: 'admission',
      baseline: { passed: 2, setAside: [], reused: false },
      environment: { sandbox: 'local', tools: { node: expect.stringContaining(process.versions.node) } },
      reportApproved: false,
      earlierRejections: [],
    });
    const five = (state: string) => [20, 1, 1, 1, 1].map((rounds) => `${state} ${rounds}`);
    const ran = ['clean 1', ...five('buggy'), ...five('fixed'), 'partial 1', 'stub 1', 'alternative 1'];
    expect(copies.map(({ state, rounds }) => `${state} ${rounds}`)).toEqual(ran);
    const failures = (name: string) => copies.find((copy) => copy.name === name)?.checks.map((c) => c.failed);
    expect(['buggy 1', 'fixed 1', 'partial 1'].map(failures)).toEqual([
      [20, 20, 0, 0],
      [0, 0, 0, 0],
      [1, 0, 0, 0],
    ]);
    expect(copies.flatMap((copy) => copy.suiteRuns)).toEqual(
      Array(8).fill({ passed: 2, failed: 0, notRun: 0 }),
    );
  });

  test('the certificate and its page name no changed file, line, check or path', () => {
    const { payload } = JSON.parse(readFileSync(join(out, 'certificate.json'), 'utf8'));
    const text = Buffer.from(payload, 'base64') + readFileSync(join(out, 'certificate.html'), 'utf8');
    expect(text).toContain('Search misses words in capitals');
    const secrets = [
      'search.js',
      'search.spec',
      'toLowerCase',
      'query.trim',
      'finds capitals',
      'keeps what is added',
    ];
    for (const secret of [...secrets, `${tmpdir()}/`, 'bw é', process.execPath, `"${hostname()}"`]) {
      expect(text).not.toContain(secret);
    }
  });

  test('an approval reaches the certificate', async () => {
    const other = writeTinyCase(tempDir(), { case: { 'report.md': 'Another report.\n' } });
    const approvedAfter = async (kase: string) => {
      expect((await author.run(['approve', kase])).json.approved).toBe(true);
      return (await certificateIn((await exporting(tiny.case)).dir)).reportApproved;
    };
    expect([await approvedAfter(other.case), await approvedAfter(tiny.case)]).toEqual([false, true]);
  });

  test('a moved folder with the same bytes exports', async () => {
    const { code, dir } = await exporting(join(copyOf(root), 'case'));
    expect(code).toBe(0);
    expect(bundlesIn(dir)).toEqual(bundlesIn(out));
  });

  test.each([
    'case/report.md',
    'case/checks/search.spec.ts',
    'case/probes/stub.patch',
    'app/src/server.js',
    'app/test/items.test.js',
  ])('not after an edit to %s', async (file) => {
    const path = join(root, file);
    const before = readFileSync(path);
    onTestFinished(() => writeFileSync(path, before));
    edit(path, (text) => `${text}\n`);
    await expectNoExport(tiny.case, 'has changed since it qualified');
  });
});

describe('verify', () => {
  test('--key accepts the signer and nobody else', async () => {
    const stranger = join(tempDir(), 'stranger.pub');
    writeFileSync(stranger, generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }));
    const reader = workspace();
    expect(await reader.run(['verify', out, '--key', join(out, 'signer.pub')])).toMatchObject({
      code: 0,
      json: { ok: true, signer: expect.stringMatching(/^[0-9a-f]{64}$/) },
    });
    expect(await reader.run(['verify', out, '--key', stranger])).toMatchObject({
      code: 1,
      json: { ok: false },
    });
    const { name } = (await reader.run(['import', out])).json;
    for (const args of [
      ['import', out],
      ['grade', out, fix],
      ['replay', out],
      ['replay', name],
    ]) {
      const { code, json } = await reader.run([...args, '--key', stranger], { env });
      expect([code, json.error]).toEqual([2, expect.stringContaining('is not the trusted key')]);
    }
    expect((await author.run(['replay', tiny.case, '--key', stranger])).json.error).toContain('No signature');
  });

  test('a changed bundle fails, even with new sums, and nothing uses it', async () => {
    const dir = copyOf(out);
    const grader = unpack(join(dir, 'grader.tar.gz'));
    edit(join(grader, 'case/checks/search.spec.ts'), (text) => text.replace("'PEAR'", "'pear'"));
    execFileSync('tar', ['-czf', join(dir, 'grader.tar.gz'), ...readdirSync(grader)], { cwd: grader });
    execFileSync('sh', ['-c', 'sha256sum *.gz certificate.* signer.pub > SHA256SUMS'], { cwd: dir });

    const problem = expect.stringContaining('grader.tar.gz is not the file that certificate.json signs');
    expect(await author.run(['verify', dir])).toMatchObject({
      code: 1,
      json: { ok: false, problems: [problem] },
    });
    for (const args of [
      ['grade', dir, fix],
      ['import', dir],
      ['replay', dir],
    ]) {
      expect(await author.run(args)).toMatchObject({ code: 2, json: { error: problem } });
    }
    expect(existsSync(join(author.home, 'imports'))).toBe(false);
  });

  test('an archive past the limit is refused', async () => {
    const dir = copyOf(out);
    truncateSync(join(dir, 'agent.tar.gz'), LIMITS.treeBytes + 1);
    const problem = expect.stringContaining('the limit for agent.tar.gz is 512 MiB');
    expect(await author.run(['verify', dir])).toMatchObject({ code: 1, json: { problems: [problem] } });
    expect(await author.run(['grade', dir, fix])).toMatchObject({ code: 2, json: { error: problem } });
  });
});

test('a fix does not run locally unasked, even on your own export and with a local default', async () => {
  const { code, json, stderr } = await author.run(['grade', out, fix], {
    env: { ...env, BUGWALK_SANDBOX: 'local' },
  });
  expect([code, json.error]).toEqual([2, expect.stringMatching(/graded fix.*--sandbox local/s)]);
  expect(stderr).not.toMatch(/checks (pass|fail)/);
});

describe('in another workspace', () => {
  const reader = workspace();
  const local = ['--sandbox', 'local'];
  let imported: { name: string; dir: string };

  /** Without Docker, such a run ends before any copy starts, and names the way out. */
  async function expectNoLocalRun(args: string[]) {
    const { code, stdout, stderr } = await reader.run(args, { env });
    expect([2, 3]).toContain(code);
    expect(stdout).toContain('--sandbox local');
    expect(stderr).not.toMatch(/checks (pass|fail)/);
  }

  beforeAll(async () => {
    const dir = copyOf(out);
    imported = (await reader.run(['import', dir])).json;
    rmSync(dir, { recursive: true });
  });

  test('an import is listed, and importing again keeps edits and restores a deleted case', async () => {
    const listed = async () => (await reader.run(['catalog', '--host', 'fruit'])).json.cases;
    const entry = { name: imported.name, origin: 'imported', problem: null, exportable: false };
    expect(await listed()).toMatchObject([entry]);
    const report = join(imported.dir, 'report.md');
    writeFileSync(report, 'Mine.\n');
    expect((await reader.run(['import', out])).json.dir).toBe(imported.dir);
    expect(readFileSync(report, 'utf8')).toBe('Mine.\n');
    rmSync(imported.dir, { recursive: true });
    await reader.run(['import', out]);
    expect(await listed()).toMatchObject([entry]);
  });

  test("someone else's code does not run locally unasked", async () => {
    await expectNoLocalRun(['grade', out, fix]);
    await expectNoLocalRun(['replay', out]);
    await expectNoLocalRun(['replay', imported.name]);
    await expectNoLocalRun(['qualify', imported.dir]);
    await expectNoLocalRun(['catalog', imported.name]);
  });

  test('an import replays', async () => {
    expect(await reader.run(['replay', imported.name, ...local])).toMatchObject({
      code: 0,
      json: { verdict: 'qualified', profile: 'quick', recorded: 'qualified', matches: true },
    });
  });

  test("neither the signer's word nor a quick qualification allows an export", async () => {
    await expectNoExport(imported.name, 'has not qualified in this workspace', reader);
    expect((await reader.run(['qualify', imported.name, '--quick', ...local])).code).toBe(0);
    await expectNoExport(imported.name, 'A quick qualification does not allow', reader);
  });

  test("the catalog admits and delivers the same bundles, which stay someone else's code", async () => {
    const dir = join(tempDir(), 'delivered');
    const { code, json } = await reader.run(['catalog', imported.name, '--out', dir, ...local]);
    expect([code, json.verdict, json.copies.length, json.files.length]).toEqual([0, 'qualified', 14, 6]);
    expect(bundlesIn(dir)).toEqual(bundlesIn(out));
    expect(readFileSync(join(dir, 'signer.pub'))).not.toEqual(readFileSync(join(out, 'signer.pub')));
    await expectNoLocalRun(['grade', dir, fix]);
  });
});

// Last, because the rejection stays in the author's workspace.
describe('once the same bytes stop passing', () => {
  beforeAll(() => writeFileSync(flag, ''));

  test('a replay differs from the certificate', async () => {
    expect(await author.run(['replay', out])).toMatchObject({
      code: 1,
      json: { verdict: 'rejected', recorded: 'qualified', matches: false },
    });
  });

  test('the catalog delivers nothing, and the earlier admission no longer exports', async () => {
    const dir = join(tempDir(), 'delivered');
    const result = await author.run(['catalog', tiny.case, '--out', dir]);
    expect([result.code, codes(result), existsSync(dir)]).toEqual([1, ['checks_fail_without_bug'], false]);
    await expectNoExport(tiny.case, 'last verdict is rejected');
  });

  test('an admission that passes after all has the rejection, and the doubt about intent, signed with it', async () => {
    rmSync(flag);
    expect((await author.run(['qualify', tiny.case])).json.verdict).toBe('qualified');
    const { dir } = await exporting(tiny.case);
    expect(await certificateIn(dir)).toMatchObject({
      intent: 'unconfirmed',
      earlierRejections: [
        { verdict: 'rejected', profile: 'admission', reasons: ['checks_fail_without_bug'] },
      ],
    });
    expect(readFileSync(join(dir, 'certificate.html'), 'utf8')).toMatch(
      /unconfirmed[^]*checks_fail_without_bug/,
    );
  });
});
