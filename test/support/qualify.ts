// Qualifies variants of the tiny case through the real CLI, and reads what the journal kept.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import type { Entry } from '../../src/contract/events.ts';
import type { Observations } from '../../src/contract/observations.ts';
import type { Qualification, ReasonCode, Verdict } from '../../src/contract/verdict.ts';
import { readEntries } from '../../src/lab/core/store/journal.ts';
import { openStore, type Store } from '../../src/lab/core/store/store.ts';
import { tempDir, workspace } from './cli.ts';
import { checksFile, CLEAN, diff, search, writeTinyCase, type Files } from './fixtures.ts';

export interface Changes {
  host?: Files;
  case?: Files;
}

export interface Ended {
  code: number | null;
  stderr: string;
  json: Qualification;
}

/** A workspace in which hosts with the same files share a baseline. */
export function qualifier() {
  const cli = workspace();
  const write = (changes: Changes = {}) => writeTinyCase(tempDir(), changes).case;
  const admit = (changes: Changes = {}, ...flags: string[]): Promise<Ended> =>
    cli.run(['qualify', write(changes), ...flags]);
  const quick = (changes: Changes = {}, ...flags: string[]) => admit(changes, '--quick', ...flags);

  async function inStore<T>(read: (store: Store) => Promise<T>): Promise<T> {
    const store = await openStore(cli.home);
    return read(store).finally(() => store.db.close());
  }

  async function events<Type extends Entry['type']>(job: string, type: Type) {
    const entries = await inStore((store) => readEntries(store, job));
    return entries.filter((entry): entry is Extract<Entry, { type: Type }> => entry.type === type);
  }

  const blob = (hash: string | undefined) => inStore(({ blobs }) => blobs.get(hash ?? ''));

  async function observed(job: string, copy: string): Promise<Observations> {
    const ended = (await events(job, 'copy_ended')).find((event) => event.copy === copy);
    return JSON.parse((await blob(ended?.observations)).toString());
  }

  return { ...cli, write, admit, quick, inStore, events, blob, observed };
}

const EXIT: Record<Verdict, number> = { qualified: 0, rejected: 1, invalid: 3, incomplete: 3 };

/** Asserts the verdict, its exit code and exactly these reasons. Returns their messages. */
export function expectVerdict(ended: Ended, verdict: Verdict, ...codes: ReasonCode[]): string {
  const { code, json, stderr } = ended;
  expect(
    { code, verdict: json?.verdict, codes: json?.reasons?.map((reason) => reason.code) },
    `${JSON.stringify(json, null, 2)}\n${stderr.slice(-1500)}`,
  ).toEqual({ code: EXIT[verdict], verdict, codes });
  return json.reasons.map(({ message }) => message).join('\n');
}

/** A case whose bug makes the app look for this expression. */
export const bugOf = (wanted: string, before = ''): Files => ({
  'bug.patch': diff(CLEAN, search(wanted, before)),
});

/** Code for a suite or a check: `turn()` counts its calls from 1, across copies and processes. */
export const turns = () => `
import { mkdirSync } from 'node:fs';
function turn() {
  for (let count = 1; ; count++) {
    if (mkdirSync(${JSON.stringify(join(tempDir(), 'turn '))} + count, { recursive: true })) return count;
  }
}
`;

/** Checks with a control that holds its round until the test opens the gate. */
export function gate() {
  const dir = tempDir();
  const [reached, open] = [join(dir, 'reached'), join(dir, 'open')];
  return {
    checks: checksFile(`
import { existsSync, writeFileSync } from 'node:fs';
test('waits at the gate', async () => {
  writeFileSync(${JSON.stringify(reached)}, '');
  await expect.poll(() => existsSync(${JSON.stringify(open)}), { timeout: 0 }).toBe(true);
});`),
    reached: () => vi.waitUntil(() => existsSync(reached), { timeout: 200_000 }),
    open: () => writeFileSync(open, ''),
  };
}

/** An expression for a suite: whether its copy holds the usual bug. */
export const HAS_BUG = "!(await find('PEAR')).length";

export const NO_PROBES: Files = {
  'probes/partial.patch': undefined,
  'probes/stub.patch': undefined,
  'probes/alternative.patch': undefined,
};
