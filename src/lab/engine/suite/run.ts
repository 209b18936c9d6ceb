import { posix } from 'node:path';
import type { Suite, SuiteSelection } from '../../../contract/host.ts';
import type { SuiteRun } from '../../../contract/observations.ts';
import { inMiB, LIMITS, messageOf } from '../../core/index.ts';
import { limitMs, timeoutFailure } from '../copy/bench.ts';
import { commandOptions } from '../copy/commands.ts';
import type { Copy } from '../copy/copy.ts';
import { lastLines } from '../sandbox/output.ts';
import { runCommand, TIMED_OUT } from '../sandbox/run.ts';
import { suiteName, withOnlyFiles } from './filter.ts';
import { instrumentCommand } from './instrument.ts';
import { fails, judgeSuite, rewrittenFault } from './judge.ts';
import { readResults } from './results.ts';
import { unnamedTests } from './test-files.ts';
import { withBaselineNames } from './titles.ts';

const CODE = /\.([cm]?[jt]sx?|py)$/;

/**
 * Receives the output of a trial run, which shows whether a host file works. In a trial of several suites, a Playwright
 * suite stops early if its first tests all fail.
 */
export interface SuiteOutputListener {
  onOutput(output: Buffer): void;
}

/** Runs one of the host's suites on a copy that has just been reset, and started if the suite needs that. */
export async function runSuite(
  copy: Copy,
  index: number,
  suite: Suite,
  trial?: SuiteOutputListener,
): Promise<SuiteRun> {
  const { bench, sandbox, tree } = copy;
  const { host, job } = bench;
  const dir = suite.dir ?? host.file.dir ?? '';
  const { given, command, env, report, faults } = await instrumentCommand(copy, suite);
  const file = { ...host.file, env: { ...host.file.env, ...suite.env } };
  const withSuiteEnv = { ...bench, host: { ...host, file } };

  return copy.inTimedPhase('suite', undefined, async (log) => {
    const ms = limitMs(bench, 'suite');
    const { code, output } = await runCommand(sandbox, command, {
      ...commandOptions(
        withSuiteEnv,
        { ...env, ...(trial && host.file.suite.length > 1 && { BUGWALK_TRIAL: '1' }) },
        dir,
      ),
      limitMs: ms,
      signal: job.signal,
      watch: log,
    });
    trial?.onOutput(output);
    if (code === TIMED_OUT) throw timeoutFailure(`The suite \`${given}\``, 'suite', ms);

    await copy.app?.kill();
    // This ends every process of the copy, so that none can rewrite the report while it is read.
    const untouched = await sandbox.untouched();
    const bytes = await sandbox.get(report, LIMITS.reportBytes);
    const unreported = (await sandbox.get(faults, LIMITS.yamlBytes))?.toString().trim().split('\n') ?? [];
    // The app runs as the suite's user, so a fix could rewrite a test, its data or its runner instead of mending the app.
    const touched = [...tree].flatMap(([path, { hash }]) =>
      untouched.get(`app/${path}`) === hash ? [] : path,
    );
    const ofSuite = touched.filter((path) => host.scope.isTest(path));
    const unnamed = touched.some((path) => host.scope.isSource(path))
      ? unnamedTests(host, host.tree, bench.baseline)
      : [];
    const rewritten = [
      ...ofSuite.filter((path) => !CODE.test(path)),
      ...touched.filter((path) => unnamed.includes(path)),
      ...(await sandbox.touchedPackages()).map((path) => path.replace(/^app\//, '')),
    ];
    const noResults = (why: string) => ({
      tests: [],
      faults: [],
      silence: `The suite \`${given}\` ${why}.${lastLines(output)}`,
    });
    if (!bytes?.length) {
      const where =
        suite.runner === 'playwright' ? '' : ` of up to ${inMiB(LIMITS.reportBytes)} to $REPORT_FILE`;
      return noResults(`wrote no report${where}`);
    }
    try {
      const name = suiteName(host.file, index);
      const read = readResults(suite.runner, bytes, {
        suite: name,
        app: `${sandbox.root}/app`,
        cwd: posix.normalize(dir),
        tree,
      });
      read.faults.push(...unreported, ...ofSuite.filter((path) => CODE.test(path)).map(rewrittenFault));
      const results = {
        ...(bench.baseline
          ? withBaselineNames(read, bench.baseline, { suite: name, clean: host.tree, tree })
          : read),
        ...(rewritten.length && { rewritten }),
      };
      return results.tests.some(({ outcome }) => outcome === 'passed')
        ? results
        : { ...noResults('passed no test'), ...results };
    } catch (error) {
      return noResults(
        `wrote a report that is not what \`runner: ${suite.runner}\` reads (${messageOf(error).slice(0, 200)})`,
      );
    }
  });
}

/** Runs the host's suites, or a selection of their tests, as the baseline says, each on a newly started app. */
export async function runSuites(copy: Copy, selection?: SuiteSelection): Promise<SuiteRun> {
  const { file } = copy.bench.host;
  const runs: SuiteRun[] = [];
  for (const [index, suite] of file.suite.entries()) {
    const files = selection?.files[index];
    if (files?.length === 0) continue;
    await copy.reset();
    if (copy.bench.baseline?.servers[index] !== 'own') await copy.start();
    runs.push(await runSuite(copy, index, files ? withOnlyFiles(file, suite, files) : suite));
  }
  return journalSuites(copy, runs, selection);
}

/** Joins the runs of a copy's suites, and writes them to the journal. */
export async function journalSuites(
  { bench: { baseline, job }, id }: Copy,
  runs: SuiteRun[],
  selection?: SuiteSelection,
): Promise<SuiteRun> {
  const silence = runs.find((one) => one.silence)?.silence;
  const rewritten = [...new Set(runs.flatMap((one) => one.rewritten ?? []))];
  const gone = runs.flatMap((one) => one.gone ?? []);
  const all = {
    tests: runs.flatMap((one) => one.tests),
    faults: runs.flatMap((one) => one.faults),
    ...(rewritten.length && { rewritten }),
    ...(gone.length && { gone }),
    ...(silence && { silence }),
  };
  const judged = baseline && judgeSuite(all, baseline, selection);
  const passed = judged?.passed ?? all.tests.filter(({ outcome }) => outcome === 'passed').length;
  const failed = judged
    ? judged.failed.length + judged.timedOut.length + judged.faults.length
    : all.tests.filter(fails).length;
  const notRun = judged?.notRun.length ?? all.tests.length - passed - failed;
  job.emit({
    type: 'suite_ran',
    copy: id,
    passed,
    failed,
    notRun,
    tests: await job.store.blobs.put(JSON.stringify(all)),
  });
  return all;
}
