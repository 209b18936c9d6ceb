import pLimit from 'p-limit';
import type { Baseline, HostFile } from '../../../contract/host.ts';
import type { Bench } from '../copy/bench.ts';
import { onCore } from '../copy/cores.ts';
import { cleanRun, NoTestsRan, type CleanRun } from './clean-run.ts';
import { findApp } from './find-app.ts';
import { finishedRun, forgetRuns, keepRun } from './finished-runs.ts';
import { keepBaseline, keepTimings } from './kept.ts';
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
 * Runs the suite on three clean copies, and keeps what they show. `tried` is the first of the runs, where trying
 * out the host file has given it already.
 */
export async function takeBaseline(given: Bench, jobs?: number, tried?: CleanRun): Promise<Baseline> {
  const { job, host, backend } = given;
  if (tried) await keepRun(given, 1, tried);
  else announceRuns(given);
  const port = tried ? undefined : (await findApp(given)).found.port;
  if (port) job.note(`The app ignores PORT and listens on ${port}.`);

  async function runAt(
    bench: Bench,
    nth: number,
    servers: Parameters<typeof cleanRun>[2],
  ): Promise<CleanRun> {
    const finished = await finishedRun(given, nth);
    if (finished && !(tried && nth === 1)) {
      job.note(`Run ${nth} of the baseline is taken from a try that was stopped.`);
      job.emit({ type: 'copy_ended', copy: `baseline ${nth}`, status: 'ran' });
    }
    if (finished) return finished;
    const run = await onCore(given, jobs, () => cleanRun(bench, nth, servers));
    await keepRun(given, nth, run);
    return run;
  }
  const bench = withPorts({ ...given, baseline: undefined }, { port: host.file.port ?? port });
  const first = await runAt(
    bench,
    1,
    host.file.suite.map((suite) => suite.server),
  );
  // Any port that the first run named may be fixed, so the others hold them all.
  const holding = withPorts(bench, { ports: [...(host.file.ports ?? []), ...first.ports] });
  const queue = pLimit(jobs ?? RUNS.length);
  const others = await Promise.allSettled(
    RUNS.slice(1).map((nth) => queue(runAt, holding, nth, first.servers)),
  );
  job.assertUnbroken();
  await forgetRuns(given);
  const runs = [first, ...others.map(valueOf)];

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
  warnAbout(given, baseline, runs);

  const slowest = (phase: 'start' | 'suite') => Math.max(...runs.map(({ pace }) => pace[phase]));
  await keepTimings(given, { start: slowest('start'), suite: slowest('suite') });
  await keepBaseline(given, baseline);
  return baseline;
}

const withPorts = (bench: Bench, ports: Pick<HostFile, 'port' | 'ports'>): Bench => ({
  ...bench,
  host: { ...bench.host, file: { ...bench.host.file, ...ports } },
});

function valueOf<T>(settled: PromiseSettledResult<T>): T {
  if (settled.status === 'rejected') throw settled.reason;
  return settled.value;
}
