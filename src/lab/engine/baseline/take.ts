import pLimit from 'p-limit';
import type { Baseline, HostFile } from '../../../contract/host.ts';
import { inFolder, withLease } from '../../core/index.ts';
import type { Bench } from '../copy/bench.ts';
import { onCore } from '../copy/cores.ts';
import { cleanRun, NoTestsRan, type CleanRun } from './clean-run.ts';
import { findApp } from './find-app.ts';
import { finishedRun, forgetRuns, keepRun } from './finished-runs.ts';
import { baselineKey, keepBaseline, keepTimings, keptBaseline } from './kept.ts';
import { summariseRuns } from './summary.ts';
import { warnAbout } from './warnings.ts';

const RUNS = [1, 2, 3];

export const announceRuns = ({ job }: Pick<Bench, 'job'>): void =>
  job.emit({
    type: 'plan',
    checks: [],
    copies: RUNS.map((run) => ({ id: `baseline ${run}`, state: 'clean', rounds: 0, suite: true })),
  });

/**
 * Runs the suite on three clean copies, and keeps the baseline and timings. `tried` is the first of the three runs,
 * if a trial of the host file has already made it.
 */
export const takeBaseline = (bench: Bench, jobs?: number, tried?: CleanRun): Promise<Baseline> =>
  inTurn(bench, () => takeRuns(bench, jobs, tried));

/** The kept baseline, or else a new one. Of several jobs that need it at once, one takes it for all. */
export const keptOrNewBaseline = async (bench: Bench, jobs?: number): Promise<Baseline> =>
  (await keptBaseline(bench)) ??
  inTurn(bench, async () => (await keptBaseline(bench)) ?? takeRuns({ ...bench, cold: false }, jobs));

/** Two jobs would count each other's finished runs as their own, and delete them. */
const inTurn = (bench: Bench, take: () => Promise<Baseline>) =>
  withLease([inFolder(bench.job.store.dir, `baseline ${baselineKey(bench)}`)], bench.job.signal, take);

async function takeRuns(hostBench: Bench, jobs?: number, tried?: CleanRun): Promise<Baseline> {
  const { job, host, backend } = hostBench;
  if (tried) await keepRun(hostBench, 1, tried);
  else announceRuns(hostBench);
  const port = tried ? undefined : (await findApp(hostBench)).found.port;
  if (port) job.note(`The app ignores PORT and listens on ${port}.`);

  async function runOrResume(
    bench: Bench,
    nth: number,
    servers: Parameters<typeof cleanRun>[2],
  ): Promise<CleanRun> {
    const finished = await finishedRun(hostBench, nth);
    if (finished && !(tried && nth === 1)) {
      job.note(`Run ${nth} of the baseline is taken from a try that was stopped.`);
      job.emit({ type: 'copy_ended', copy: `baseline ${nth}`, status: 'ran' });
    }
    if (finished) return finished;
    const run = await onCore(hostBench, jobs, () => cleanRun(bench, nth, servers));
    await keepRun(hostBench, nth, run);
    return run;
  }
  const bench = withPorts({ ...hostBench, baseline: undefined }, { port: host.file.port ?? port });
  const first = await runOrResume(
    bench,
    1,
    host.file.suite.map((suite) => suite.server),
  );
  // Any port that the first run used by number may be a fixed one, so the other runs reserve them all.
  const reserving = withPorts(bench, { ports: [...(host.file.ports ?? []), ...first.ports] });
  const queue = pLimit(jobs ?? RUNS.length);
  const others = await Promise.allSettled(
    RUNS.slice(1).map((nth) => queue(runOrResume, reserving, nth, first.servers)),
  );
  job.assertUnbroken();
  await forgetRuns(hostBench);
  const runs = [first, ...others.map(valueOrThrow)];

  const summary = summariseRuns(runs.map((run) => run.suite));
  if (!summary.passed.length) {
    throw new NoTestsRan(
      `No test passes in all three clean runs. Check \`suite\` in the host file. ${first.suite.silence ?? ''}`.trim(),
    );
  }
  const named = runs.flatMap((run) => run.ports);
  const ports = [...new Set(named.filter((each, index) => named.indexOf(each) !== index))].sort(
    (a, b) => a - b,
  );
  const baseline = {
    ...summary,
    servers: first.servers,
    ...(port && { port }),
    ports,
    browser: backend.hasBrowser,
  };
  warnAbout(hostBench, baseline, runs);

  const slowest = (phase: 'start' | 'suite') => Math.max(...runs.map(({ pace }) => pace[phase]));
  await keepTimings(hostBench, { start: slowest('start'), suite: slowest('suite') });
  await keepBaseline(hostBench, baseline);
  return baseline;
}

const withPorts = (bench: Bench, ports: Pick<HostFile, 'port' | 'ports'>): Bench => ({
  ...bench,
  host: { ...bench.host, file: { ...bench.host.file, ...ports } },
});

function valueOrThrow<T>(settled: PromiseSettledResult<T>): T {
  if (settled.status === 'rejected') throw settled.reason;
  return settled.value;
}
