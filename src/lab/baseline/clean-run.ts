// One of a baseline's three runs.
import { z } from 'zod';
import { Pace } from '../../contract/host.ts';
import { SuiteRun } from '../../contract/observations.ts';
import { sha256 } from '../base/hash.ts';
import type { Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { dataPathsOf } from '../detect/detect.ts';
import { httpGet, isSuccess } from '../sandbox/http.ts';
import { fails } from '../suite/judge.ts';
import { journalSuites, runSuite, type Trial } from '../suite/run.ts';
import { timed } from './kept.ts';
import { namedPorts, resetWatched } from './ports.ts';

const Server = z.enum(['lab', 'own']);
type Server = z.infer<typeof Server>;

export const CleanRun = z.object({
  suite: SuiteRun,
  /** Who started the app for each suite. */
  servers: z.array(Server),
  ports: z.array(z.number()),
  /** What a fresh start answers, by path. */
  data: z.record(z.string(), z.string()),
  pace: Pace,
});
export type CleanRun = z.infer<typeof CleanRun>;

/** The suite showed nothing to judge a bug by. */
export class NoTestsRan extends Error {
  readonly code = 'no_tests_ran';
}

/** Follows a run of a host file that is still being worked out. It may throw to end the run. */
export interface Observer extends Trial {
  onSuite(run: SuiteRun): void;
}

export const passes = (run: SuiteRun): number =>
  run.tests.filter(({ outcome }) => outcome === 'passed').length;
const isGreen = (run: SuiteRun) => passes(run) > 0 && !run.faults.length && !run.tests.some(fails);

/** Where `given` leaves open who starts the app for a suite, it takes whichever way passes more tests. */
export async function cleanRun(
  untimed: Bench,
  nth: number,
  given: (Server | undefined)[],
  observer?: Observer,
): Promise<CleanRun> {
  const { bench, pace } = timed(untimed);
  const { job, host } = bench;
  const id = `baseline ${nth}`;
  job.emit({ type: 'copy_started', copy: id });
  let status: 'ran' | 'failed' = 'failed';
  try {
    return await withCopy(bench, { id, tree: host.tree, seeds: 'clean' }, async (copy) => {
      const ports = new Set<number>();
      async function watched<T>(started: boolean, work: () => Promise<T>): Promise<T> {
        await resetWatched(copy);
        const result = await copy.withinLimits(async () => {
          if (started) await copy.start();
          return work();
        });
        await copy.app?.kill();
        if (started && copy.app) observer?.onOutput(copy.app.output());
        for (const port of await namedPorts(copy)) ports.add(port);
        return result;
      }

      const data = await watched(true, () => readData(copy));
      const runs: SuiteRun[] = [];
      const servers: Server[] = [];
      for (const [index, suite] of host.file.suite.entries()) {
        const attempt = (server: Server) =>
          watched(server === 'lab', () => runSuite(copy, index, suite, observer));
        let server = given[index] ?? 'lab';
        let run = await attempt(server);
        const alone = !given[index] && !isGreen(run) ? await attempt('own') : undefined;
        // One more try tells a suite that wants no server from a test that flickers.
        if (alone && passes(alone) > passes(run) && passes(alone) > passes(await attempt('lab')))
          [run, server] = [alone, 'own'];
        observer?.onSuite(run);
        if (!run.tests.length && nth === 1)
          throw new NoTestsRan(`No test ran. Check \`suite\` in the host file. ${run.silence}`);
        runs.push(run);
        servers.push(server);
      }
      const suite = await journalSuites(copy, runs);
      status = 'ran';
      return { suite, servers, ports: [...ports], data, pace };
    });
  } finally {
    job.emit({ type: 'copy_ended', copy: id, status: job.signal.aborted ? 'dropped' : status });
  }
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
