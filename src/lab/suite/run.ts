import { posix } from 'node:path';
import type { Suite } from '../../contract/host.ts';
import type { SuiteRun } from '../../contract/observations.ts';
import { messageOf } from '../base/errors.ts';

import { inPhase, limitMs, outOfTime } from '../copy/bench.ts';
import { commandOptions } from '../copy/commands.ts';
import type { Copy } from '../copy/copy.ts';

import { lastLines } from '../sandbox/output.ts';
import { run, TIMED_OUT } from '../sandbox/run.ts';
import { inMiB, LIMITS } from '../tree/limits.ts';
import { harness } from './harness.ts';
import { judgeSuite, fails } from './judge.ts';
import { readResults } from './results.ts';

const CODE = /\.([cm]?[jt]sx?|py)$/;

/** Follows a run that shows whether a host file works. There, a Playwright suite beside others stops if its first tests all fail. */
export interface Trial {
  onOutput(output: Buffer): void;
}

/** Runs one of the host's suites on a copy that has just been reset, and started if the suite needs that. */
export async function runSuite(copy: Copy, index: number, suite: Suite, trial?: Trial): Promise<SuiteRun> {
  const { bench, sandbox, tree } = copy;
  const { host, job } = bench;
  const dir = suite.dir ?? host.file.dir ?? '';
  const { given, command, env, report, faults } = await harness(copy, suite);
  const file = { ...host.file, env: { ...host.file.env, ...suite.env } };
  const withSuiteEnv = { ...bench, host: { ...host, file } };

  return inPhase(bench, { copy: copy.id, phase: 'suite' }, async (log) => {
    const ms = limitMs(bench, 'suite');
    const { code, output } = await run(sandbox, command, {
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
    if (code === TIMED_OUT) throw outOfTime(`The suite \`${given}\``, 'suite', ms);

    // With every process of the copy gone, nothing can rewrite the report while it is read.
    await copy.app?.kill();
    const bytes = await sandbox.get(report, LIMITS.reportBytes);
    const unreported = (await sandbox.get(faults, LIMITS.yamlBytes))?.toString().trim().split('\n') ?? [];
    // The app runs as the suite's user, and could mend a test in place of itself.
    const untouched = await sandbox.untouched();
    const rewritten = [...tree]
      .filter(
        ([path, { hash }]) =>
          host.scope.isTest(path) && CODE.test(path) && untouched.get(`app/${path}`) !== hash,
      )
      .map(([path]) => `${path} is rewritten in the copy`);
    const silent = (why: string) => ({
      tests: [],
      faults: [],
      silence: `The suite \`${given}\` ${why}.${lastLines(output)}`,
    });
    if (!bytes?.length) {
      const where =
        suite.runner === 'playwright' ? '' : ` of up to ${inMiB(LIMITS.reportBytes)} to $REPORT_FILE`;
      return silent(`wrote no report${where}`);
    }
    try {
      const name = suite.name ?? (host.file.suite.length > 1 ? `suite ${index + 1}` : '');
      const results = readResults(suite.runner, bytes, {
        suite: name,
        app: `${sandbox.root}/app`,
        cwd: posix.normalize(dir),
        tree,
      });
      results.faults.push(...unreported, ...rewritten);
      return results.tests.some(({ outcome }) => outcome === 'passed')
        ? results
        : { ...silent('passed no test'), ...results };
    } catch (error) {
      return silent(
        `wrote a report that is not what \`runner: ${suite.runner}\` reads (${messageOf(error).slice(0, 200)})`,
      );
    }
  });
}

/** Runs all of the host's suites as the baseline says, each on a newly started app. */
export async function runSuites(copy: Copy): Promise<SuiteRun> {
  const runs: SuiteRun[] = [];
  for (const [index, suite] of copy.bench.host.file.suite.entries()) {
    await copy.reset();
    if (copy.bench.baseline?.servers[index] !== 'own') await copy.start();
    runs.push(await runSuite(copy, index, suite));
  }
  return journalSuites(copy, runs);
}

/** Joins the runs of a copy's suites, and writes them to the journal. */
export async function journalSuites(
  { bench: { baseline, job }, id }: Copy,
  runs: SuiteRun[],
): Promise<SuiteRun> {
  const silence = runs.find((one) => one.silence)?.silence;
  const all = {
    tests: runs.flatMap((one) => one.tests),
    faults: runs.flatMap((one) => one.faults),
    ...(silence && { silence }),
  };
  const judged = baseline && judgeSuite(all, baseline);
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
