// The invariants of a workspace in which no job is running. Each check returns its violations.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toMicros } from '../../src/contract/money.ts';
import { readLedgerEntries } from '../../src/lab/agents/ledger/report.ts';
import type { Store } from '../../src/lab/core/store/store.ts';
import { messageOf } from '../../src/lab/core/util/errors.ts';
import { WORKSPACE_LABEL, workspaceLabel } from '../../src/lab/engine/sandbox/docker/container.ts';
import type { DockerEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { SUMS } from '../../src/lab/proof/bundle/format.ts';
import { verifyExport } from '../../src/lab/proof/bundle/verify.ts';
import { describeResult, type SoakWorkspace } from './workspace.ts';

export const pathsIn = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));

/** The local processes of a workspace's sandboxes. */
export const processesOf = ({ tmp }: SoakWorkspace): number[] =>
  readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return pid && readFileSync(`/proc/${pid}/environ`).includes(`TMPDIR=${tmp}/`);
      } catch {
        return false;
      }
    });

async function containersOf({ home }: SoakWorkspace, engine?: DockerEngine): Promise<string[]> {
  const filters = { label: [`${WORKSPACE_LABEL}=${workspaceLabel({ dir: home })}`] };
  // The engine removes a container a moment after its streams close.
  for (let attempt = 0; ; attempt++) {
    const found = (await engine?.docker.listContainers({ all: true, filters })) ?? [];
    if (!found.length || attempt === 25) return found.map(({ Names, State }) => `${Names.join()} (${State})`);
    await sleep(200);
  }
}

export async function leftovers(workspace: SoakWorkspace, engine?: DockerEngine): Promise<string[]> {
  const rows = await workspace.inStore(({ db }) => db.query<{ id: string }>('SELECT id FROM leftovers'));
  const drafts = [workspace.home, workspace.work]
    .flatMap(pathsIn)
    .filter((path) => /^\.bugwalk-(?!export-unfinished)|\.tmp$/.test(basename(path)));
  return [
    ...processesOf(workspace).map((pid) => `process ${pid}`),
    ...(await containersOf(workspace, engine)).map((name) => `container ${name}`),
    ...readdirSync(workspace.tmp).map((name) => `temporary folder ${name}`),
    ...drafts.map((path) => `draft ${path}`),
    ...rows.map(({ id }) => `the row of sandbox ${id}`),
  ].map((what) => `${what} is left`);
}

/** The result of every job that has ended, and the patch and the grade of every attempt, each under a label. */
export const finishedWork = async ({ db }: Store): Promise<Map<string, string>> => {
  const rows = await db.query<{ id: string; end: string }>(
    `SELECT 'job ' || id AS id, status || ' ' || coalesce(result, '') || ' ' || (SELECT count(*) FROM events WHERE job = id) AS end
     FROM jobs WHERE status != 'running'
     UNION ALL SELECT 'the solver of attempt ' || evaluation || '/' || id, attempt ->> 'patch'
     FROM attempts WHERE attempt ->> 'isSolved'
     UNION ALL SELECT 'attempt ' || evaluation || '/' || id, attempt
     FROM attempts WHERE attempt ->> 'outcome' IN ('resolved', 'unresolved')`,
  );
  return new Map(rows.map(({ id, end }) => [id, end]));
};

/** `before` is an earlier result of `finishedWork`, all of which must be unchanged. */
export async function journalViolations(store: Store, before = new Map<string, string>()): Promise<string[]> {
  const all = async (sql: string) =>
    (await store.db.query<object>(sql)).map((row) => Object.values(row).join());
  const ended = await finishedWork(store);
  const violations = [
    ...(await all('PRAGMA integrity_check')).filter((line) => line !== 'ok'),
    ...(await all(`SELECT 'a row lacks its parent in ' || "table" FROM pragma_foreign_key_check`)),
    ...(await all(`SELECT 'job ' || id || ' still says running' FROM jobs WHERE status = 'running'`)),
    ...(await all(
      `SELECT 'job ' || id || ' is ' || status || ', yet has a verdict' FROM jobs
       WHERE status != 'finished' AND coalesce(result ->> 'verdict', result ->> 'outcome') IS NOT NULL`,
    )),
    ...(await all(
      `SELECT 'the journal of job ' || job || ' has a gap' FROM events GROUP BY job HAVING max(seq) != count(*)`,
    )),
    ...[...before].flatMap(([id, end]) => (ended.get(id) === end ? [] : `${id} has lost its result`)),
  ];
  const blobs = await store.db.query<{ hash: string }>(
    `SELECT value AS hash FROM events, json_each(event)
     WHERE key IN ('log', 'tests', 'traffic', 'observations', 'patch') OR (key = 'message' AND events.type = 'message')
     UNION SELECT proof FROM qualifications WHERE proof IS NOT NULL`,
  );
  for (const { hash } of blobs)
    await store.blobs.get(hash).catch((error) => violations.push(messageOf(error)));
  return violations;
}

/** How many requests the scripted provider has had, and the price of one reply in micro-dollars. */
export interface Billed {
  requests: number;
  micros: number;
}

export async function ledgerViolations(store: Store, billed: Billed): Promise<string[]> {
  const entries = await readLedgerEntries(store);
  const inState = (state: string) => entries.filter((entry) => entry.state === state);
  const sum = (state: string) => inState(state).reduce((total, { usd }) => total + toMicros(usd), 0);
  const [totals] = await store.db.query<{ calls: number; settled: number; reserved: number }>(
    'SELECT total(calls) AS calls, total(settled) AS settled, total(reserved) AS reserved FROM ledger_totals',
  );
  const [settled, reserved] = [sum('settled'), sum('uncertain') + sum('open')];
  const bill = billed.requests * billed.micros;
  return [
    inState('open').length > 0 && 'an entry is still open',
    (totals?.calls !== entries.length || totals.settled !== settled || totals.reserved !== reserved) &&
      'the totals that the caps use differ from the entries',
    billed.requests > entries.length &&
      `the provider saw ${billed.requests} calls, and the ledger ${entries.length}`,
    (bill < settled || bill > settled + reserved) &&
      `the provider billed ${bill} micro-dollars; the ledger has ${settled} settled and ${reserved} reserved`,
  ].filter((violation) => violation !== false);
}

/** An export that has its sums must verify. */
export async function exportViolations(folder: string): Promise<string[]> {
  const violations: string[] = [];
  for (const sums of pathsIn(folder).filter((path) => basename(path) === SUMS)) {
    const verified = await verifyExport(dirname(sums));
    if (!verified.ok) violations.push(`${dirname(sums)} looks whole, and is not: ${verified.problems[0]}`);
  }
  return violations;
}

/** The cases that walks and races have delivered must still be there. */
export async function caseViolations({ db }: Store): Promise<string[]> {
  const cases = await db.query<{ dir: string }>('SELECT dir FROM cases');
  return cases.flatMap(({ dir }) => (existsSync(join(dir, 'case.yaml')) ? [] : `the case ${dir} is gone`));
}

/** Starts the lab once, as a user's next command would, and then checks every invariant. */
export async function checkInvariants(
  workspace: SoakWorkspace,
  engine: DockerEngine | undefined,
  { before, billed }: { before?: Map<string, string>; billed?: () => Billed } = {},
): Promise<string[]> {
  const opened = await workspace.run(['ledger']);
  if (opened.code !== 0) return [`the workspace does not open: ${describeResult(opened)}`];
  return [
    ...(await workspace.inStore(async (store) => [
      ...(await journalViolations(store, before)),
      ...(await caseViolations(store)),
      ...(billed ? await ledgerViolations(store, billed()) : []),
    ])),
    ...(await exportViolations(workspace.root)),
    ...(await leftovers(workspace, engine)),
  ];
}
