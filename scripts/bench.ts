// `npm run bench -- [case] [--sandbox local|docker] [--estimate]`: times an admission against `--cold`.
// With no case, it times a small API app that it writes. docs/speed.md has the method.
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import type { Entry } from '../src/contract/events.ts';
import { openLab } from '../src/lab/api/lab.ts';
import { qualify, type QualifyOptions } from '../src/lab/proof/qualify/qualify.ts';
import { suiteFile, writeTinyCase } from '../test/support/fixtures.ts';

const program = new Command('npm run bench --')
  .argument('[case]', 'a folder or a name')
  .addOption(new Option('--sandbox <kind>').choices(['local', 'docker']))
  .option('--estimate', 'estimate the cold run from two timed copies')
  .parse();
const { sandbox, estimate } = program.opts<{ sandbox?: 'local' | 'docker'; estimate?: boolean }>();

const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
const mean = (numbers: number[]) => sum(numbers) / (numbers.length || 1);
const ofType = <Type extends Entry['type']>(entries: Entry[], type: Type) =>
  entries.filter((entry): entry is Extract<Entry, { type: Type }> => entry.type === type);
const phases = (entries: Entry[], phase: string) =>
  ofType(entries, 'phase_ended').filter((entry) => entry.phase === phase && entry.ok);

const interrupted = new AbortController();
process.on('SIGINT', () => interrupted.abort());
const lab = await openLab();
const scratch = mkdtempSync(join(tmpdir(), 'bugwalk-bench-'));

/** node:test starts a process for each file, so four files make a suite of about one second. */
function smallApi(): string {
  const more = Object.fromEntries([2, 3, 4].map((number) => [`test/items-${number}.test.js`, suiteFile()]));
  return writeTinyCase(scratch, { host: more }).case;
}

async function timeAdmission(
  reference: string,
  label: string,
  options: QualifyOptions,
  shouldStop?: (entries: Entry[]) => boolean,
) {
  console.error(`${label} …`);
  const entries: Entry[] = [];
  const stop = new AbortController();
  const began = performance.now();
  const result = await qualify(lab, reference, {
    ...options,
    sandbox,
    signal: AbortSignal.any([interrupted.signal, stop.signal]),
    onEntry(entry) {
      entries.push(entry);
      if (shouldStop?.(entries)) stop.abort();
    },
  });
  interrupted.signal.throwIfAborted();
  return { result, entries, ms: performance.now() - began };
}

/** A cold copy is its build and suite, and then one runner and app start for each round. */
function estimateColdMs(entries: Entry[]): number {
  const plan = ofType(entries, 'plan').at(-1)?.copies ?? [];
  const parts = ofType(entries, 'copy_ended')
    .filter(({ status }) => status === 'ran')
    .map(({ copy, at: ended }) => {
      const at = (found: { copy: string; at: number }[]) =>
        found.find((entry) => entry.copy === copy)?.at ?? NaN;
      const round = at(phases(entries, 'round')) - at(ofType(entries, 'suite_ran'));
      return { round, rest: ended - at(ofType(entries, 'copy_started')) - round };
    });
  return (
    mean(parts.map(({ rest }) => rest)) * plan.length +
    mean(parts.map(({ round }) => round)) * sum(plan.map(({ rounds }) => rounds))
  );
}

/** The least time that the admission could take: its builds, starts, suites and checks, divided by the cores. */
function lowerBoundMs(warm: Entry[], cold: Entry[]): number {
  // Copies that run side by side slow each other, so each step costs the lower of its warm and cold means.
  const cost = (ms: (entries: Entry[]) => number[]) =>
    ms(warm).length * Math.min(mean(ms(warm)), mean(ms(cold)));
  const inside = ['build', 'start', 'suite'].map((phase) =>
    cost((entries) => phases(entries, phase).map(({ ms }) => ms)),
  );
  return (
    (sum(inside) + cost((entries) => ofType(entries, 'check_ran').map(({ ms }) => ms))) /
    availableParallelism()
  );
}

try {
  const reference = program.args[0] ?? smallApi();
  // The first plan with checks comes once the host is installed, built and has its baseline and test map.
  await timeAdmission(reference, 'Preparing the host', {}, (entries) =>
    ofType(entries, 'plan').some(({ checks }) => checks.length),
  );
  const warm = await timeAdmission(reference, 'Admission', { rebuild: true });
  const twoRan = (entries: Entry[]) => !!estimate && ofType(entries, 'copy_ended').length >= 2;
  const cold = await timeAdmission(reference, 'Cold admission', { cold: true }, twoRan);

  const coldMs = estimate ? estimateColdMs(cold.entries) : cold.ms;
  const floorMs = lowerBoundMs(warm.entries, cold.entries);
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  console.log(`${program.args[0] ?? 'small API app'}, ${ofType(warm.entries, 'environment')[0]?.sandbox} sandbox
machine    ${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}
admission  ${seconds(warm.ms)}, ${warm.result.verdict}
cold       ${seconds(coldMs)}, ${estimate ? 'estimated from two timed copies' : cold.result.verdict}
floor      ${seconds(floorMs)}
suite      ${seconds(mean(phases(cold.entries, 'suite').map(({ ms }) => ms)))} a run, alone
speed-up   ${(coldMs / warm.ms).toFixed(1)}x
over floor ${(warm.ms / floorMs).toFixed(2)}x`);
  for (const { message } of warm.result.reasons) console.error(message);
  if (!estimate && cold.result.verdict !== warm.result.verdict) throw new Error('The two verdicts differ.');
} finally {
  await lab.close();
  rmSync(scratch, { recursive: true, force: true });
}
