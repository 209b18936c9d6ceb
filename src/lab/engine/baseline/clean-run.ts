// One of a baseline's three runs.
import { z } from 'zod';
import { HostTimings, type Suite } from '../../../contract/host.ts';
import { SuiteRun } from '../../../contract/observations.ts';
import { sha256 } from '../../core/index.ts';
import { dataPathsOf } from '../../source/index.ts';
import { RunFailure, type Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { trackCopy } from '../copy/track.ts';
import { httpGet, isSuccess } from '../sandbox/http.ts';
import { fails } from '../suite/judge.ts';
import { journalSuites, runSuite, type SuiteOutputListener } from '../suite/run.ts';
import { namedPorts, resetWatched } from './ports.ts';

const Server = z.enum(['lab', 'own']);
type Server = z.infer<typeof Server>;

export const CleanRun = z.object({
  suite: SuiteRun,
  /** Who started the app for each suite. */
  servers: z.array(Server),
  ports: z.array(z.number()),
  /** The hash of what a freshly started app answers, by path. */
  data: z.record(z.string(), z.string()),
  pace: HostTimings,
});
export type CleanRun = z.infer<typeof CleanRun>;

/** The suite passed no test on clean code, so it cannot show whether it catches a bug. */
export class NoTestsRan extends RunFailure {
  readonly code = 'no_tests_ran';
}

export interface SuiteResult {
  run: SuiteRun;
  server: Server;
  ports: number[];
}

/** Follows a run of a host file that is still being worked out. It may throw to end the run. */
export interface CleanRunObserver extends SuiteOutputListener {
  /** Takes the run's warnings in place of the job, since this host file may yet be replaced. */
  onWarning: (text: string) => void;
  /** Returns the result of `run`, or that of an earlier run of the same suite. */
  onSuite(suite: Suite, run: () => Promise<SuiteResult>): Promise<SuiteResult>;
}

export const countPassed = (run: SuiteRun): number =>
  run.tests.filter(({ outcome }) => outcome === 'passed').length;
const isGreen = (run: SuiteRun) => countPassed(run) > 0 && !run.faults.length && !run.tests.some(fails);

/** `given` says for each suite who starts the app, where that is known. */
export function cleanRun(
  bench: Bench,
  nth: number,
  given: (Server | undefined)[],
  observer?: CleanRunObserver,
): Promise<CleanRun> {
  const { job, host } = bench;
  const id = `baseline ${nth}`;

  async function runOn(copy: Copy): Promise<CleanRun> {
    const ports = new Set<number>();
    const data = await withPortWatch(copy, ports, true, () => readData(copy), observer);
    const results: SuiteResult[] = [];
    for (const [index, suite] of host.file.suite.entries()) {
      const run = () => suiteResult(copy, index, suite, given[index], observer);
      const result = await (observer ? observer.onSuite(suite, run) : run());
      if (!result.run.tests.length && nth === 1)
        throw new NoTestsRan(`No test ran. Check \`suite\` in the host file. ${result.run.silence}`);
      results.push(result);
      result.ports.forEach((port) => ports.add(port));
    }
    const suite = await journalSuites(
      copy,
      results.map(({ run }) => run),
    );
    return {
      suite,
      servers: results.map(({ server }) => server),
      ports: [...ports],
      data,
      pace: copy.timings,
    };
  }

  return trackCopy(job, id, (onStart) => {
    onStart();
    // This run measures the timings, so earlier ones must not limit it.
    return withCopy({ ...bench, timings: undefined }, { id, tree: host.tree, saveCacheAs: 'clean' }, runOn);
  });
}

/** Resets the copy, runs `work`, and adds to `ports` those that the copy used by number. */
async function withPortWatch<T>(
  copy: Copy,
  ports: Set<number>,
  startsApp: boolean,
  work: () => Promise<T>,
  trial?: CleanRunObserver,
): Promise<T> {
  await resetWatched(copy);
  const result = await copy.withinLimits(async () => {
    if (startsApp) await copy.start();
    return work();
  });
  await copy.app?.kill();
  if (startsApp && copy.app) trial?.onOutput(copy.app.output());
  for (const port of await namedPorts(copy, trial?.onWarning)) ports.add(port);
  return result;
}

/** Where `given` leaves open who starts the app, this tries both ways and takes the one that passes more tests. */
async function suiteResult(
  copy: Copy,
  index: number,
  suite: Suite,
  given?: Server,
  trial?: CleanRunObserver,
): Promise<SuiteResult> {
  const ports = new Set<number>();
  const runWith = (server: Server) =>
    withPortWatch(copy, ports, server === 'lab', () => runSuite(copy, index, suite, trial), trial);
  const run = await runWith(given ?? 'lab');
  const withOwnServer = !given && !isGreen(run) ? await runWith('own') : undefined;
  // One more try tells a suite that wants no server from a test that flickers.
  const startsOwnServer =
    withOwnServer &&
    countPassed(withOwnServer) > countPassed(run) &&
    countPassed(withOwnServer) > countPassed(await runWith('lab'));
  return {
    ...(startsOwnServer ? { run: withOwnServer, server: 'own' } : { run, server: given ?? 'lab' }),
    ports: [...ports],
  };
}

async function readData({ bench, sandbox, port, tree }: Copy): Promise<CleanRun['data']> {
  const { ready } = bench.host.file;
  const data: CleanRun['data'] = {};
  for (const path of new Set([
    '/',
    ...(/health|ready|live|ping|status|heartbeat/i.test(ready) ? [] : [ready]),
    ...dataPathsOf(tree),
  ])) {
    const reply = await httpGet(sandbox, port, path, 5000, bench.job.signal);
    const ownNames = new RegExp(`(?<=:)${port}\\b|${sandbox.root.split('/').at(-1)}`, 'g');
    if (reply && isSuccess(reply)) data[path] = sha256(reply.body.toString('latin1').replace(ownNames, ''));
  }
  return data;
}
