import type { Baseline, Suite } from '../../../contract/host.ts';
import type { SuiteRun } from '../../../contract/observations.ts';
import type { Logged, ServedRequest, Switches, TestSpan } from '../../../runner/protocol.cts';
import { someOf } from '../../core/index.ts';
import { tryParseJson } from '../../source/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { judgeSuite } from '../suite/judge.ts';
import { journalSuites, runSuite } from '../suite/run.ts';

const LOG = 'lab/switches.log';
const MAX_LOG_BYTES = 200 * 2 ** 20;

/** What one suite did on clean code. */
export interface Watched {
  served: ServedRequest[];
  /** Each test's file is relative to the app. */
  tests: TestSpan[];
  /**
   * The tests that ran each site's code. It is `all` if the tests cannot be told apart, or if the code ran outside
   * any test.
   */
  reach: Map<number, TestSpan[] | 'all'>;
  /** The files that the suite loaded, each given by the number of its first site. */
  files: number[];
}

/**
 * The reporter hears of a test's end late on a busy machine, when the worker may have begun the next test. `tests` are
 * in the order of their starts.
 */
function withoutOverlap(tests: TestSpan[]): TestSpan[] {
  const nextStarts = new Map<number, number>();
  return tests
    .toReversed()
    .map((test) => {
      const until = Math.min(test.until, nextStarts.get(test.worker) ?? Infinity);
      nextStarts.set(test.worker, test.at);
      return { ...test, until };
    })
    .reverse();
}

/** Reads what the copy's processes logged to a file, a line of JSON each. */
export async function readLog<Line>({ sandbox }: Copy, file: string): Promise<Line[]> {
  const lines = String((await sandbox.get(file, MAX_LOG_BYTES)) ?? '').split('\n');
  return lines.flatMap((line) => (tryParseJson(line) as Line | undefined) ?? []);
}

/** The switches' log, in the order of time. */
export const readSwitchLog = async (copy: Copy, file: string): Promise<Logged[]> =>
  (await readLog<Logged>(copy, file)).sort((a, b) => a.at - b.at);

/** Runs a suite on reset data with every switch off, and returns what its processes logged. */
export async function runLogged(
  mutantCopy: MutantCopy,
  baseline: Baseline,
  index: number,
  suite: Suite,
  { mapping }: Pick<Switches, 'mapping'> = {},
): Promise<{ run: SuiteRun; logged: Logged[] }> {
  const { copy } = mutantCopy;
  await mutantCopy.reset({ log: `${copy.sandbox.root}/${LOG}`, mapping });
  if (baseline.servers[index] !== 'own') await copy.start();
  const run = await runSuite(copy, index, suite);
  return { run, logged: await readSwitchLog(copy, LOG) };
}

/** Runs each suite once with every switch off, and notes its requests and the sites that it reaches. */
export async function watchSuites(mutantCopy: MutantCopy, baseline: Baseline): Promise<Watched[]> {
  const { copy } = mutantCopy;
  const { sandbox, bench } = copy;
  const watched: Watched[] = [];
  const runs = [];
  for (const [index, suite] of bench.host.file.suite.entries()) {
    const { run, logged } = await runLogged(mutantCopy, baseline, index, suite);
    runs.push(run);

    const tests = withoutOverlap(logged.filter((each) => 'until' in each)).map((test) => ({
      ...test,
      file: test.file.replace(`${sandbox.root}/app/`, ''),
    }));
    const reach: Watched['reach'] = new Map();
    for (const { site, at } of logged.filter((each) => 'site' in each)) {
      const known = reach.get(site) ?? [];
      if (known === 'all') continue;
      const during = tests.filter((test) => test.at <= at && at <= test.until);
      reach.set(site, during.length ? [...new Set([...known, ...during])] : 'all');
    }
    const served = new Map(logged.filter((each) => 'url' in each).map((each) => [each.id ?? each, each]));
    const files = logged.flatMap((each) => ('loaded' in each ? each.loaded : []));
    watched.push({ served: [...served.values()], tests, reach, files });
  }

  const { failed, timedOut, notRun, faults } = judgeSuite(await journalSuites(copy, runs), baseline);
  const broken = [...failed, ...timedOut, ...notRun, ...faults];
  if (broken.length) {
    throw new CopyFailure(
      'test_not_run',
      `With its sites made switches, all of them off, the app fails ${someOf(broken)}. If a test reads or measures source files, leave those out with --only.`,
    );
  }
  return watched;
}
