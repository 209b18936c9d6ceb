// Tries many sites in one run of a suite, by running a test again for each site.
import { testLabel, type Baseline, type Suite } from '../../../../contract/host.ts';
import type { TestResult } from '../../../../contract/observations.ts';
import type { BodyNote, Switches } from '../../../../runner/protocol.cts';
import { under } from '../../../core/index.ts';
import {
  CopyFailure,
  fails,
  isSelectable,
  readLog,
  runSuite,
  selectableFiles,
  withOnlyFiles,
  withPlaywrightOptions,
  type MutantCopy,
} from '../../../engine/index.ts';
import type { Host } from '../../../source/index.ts';
import type { SuiteFailure } from './selection.ts';
import { testCallsIn, tryNamedIn, withRepeatedTests, type TestCall, type TriedSite } from './test-calls.ts';

const REACH_LOG = 'lab/bodies.log';

export interface TrialResults {
  /** The failure that caught each site. */
  caught: Map<number, string>;
  /** The sites with which each test passed. A test that cannot be repeated has no entry. */
  passed: Map<TestCall, number[]>;
}

/** For each site that runs only within tests' own bodies, those tests. The one that reaches the fewest sites is first. */
export type TestReach = Map<number, TestCall[]>;

export class Trials {
  readonly calls: TestCall[];
  private readonly selectable: string[];

  constructor(
    private readonly host: Host,
    private readonly baseline: Baseline,
    private readonly index: number,
  ) {
    this.selectable = selectableFiles(host, baseline, index);
    const { tree, scope } = host;
    const files = this.selectable.length
      ? this.selectable
      : [...tree.keys()].filter((path) => scope.isTest(path));
    this.calls = testCallsIn(tree, files);
  }

  callAt(file: string, line?: number): TestCall | undefined {
    return this.calls.find((call) => call.file === file && call.line === line);
  }

  /** The file in which a failure lies, if the suite can be limited to it. A file that does not load fails with no test. */
  fileOf({ test, why }: SuiteFailure): string | undefined {
    const named = test?.file ?? why.replace(/ fails as a whole$/, '');
    return this.selectable.find((path) => `/${path}`.endsWith(`/${named}`));
  }

  /**
   * Runs the suite on clean code. A site can be on only while a body runs, so one that also runs at load, in a hook or in
   * another process gets no tests.
   */
  async learnReach(mutantCopy: MutantCopy): Promise<TestReach> {
    const { copy } = mutantCopy;
    const once = new Map(this.calls.map((call): [TestCall, TriedSite[]] => [call, [null]]));
    const reach: TestReach = new Map();
    if (!once.size) return reach;
    await this.runRepeated(mutantCopy, once, { log: `${copy.sandbox.root}/${REACH_LOG}` });
    const notes = await readLog<BodyNote>(copy, REACH_LOG);
    const outside = new Set(notes.flatMap((each) => ('outside' in each ? each.outside : [])));
    const bodies = notes.filter((each) => 'call' in each);
    for (const { call, sites } of bodies.sort((a, b) => a.sites.length - b.sites.length || a.call - b.call)) {
      const test = this.calls[call] as TestCall;
      for (const site of sites.filter((each) => !outside.has(each))) {
        const tests = reach.get(site) ?? [];
        if (!tests.includes(test)) reach.set(site, [...tests, test]);
      }
    }
    return reach;
  }

  /**
   * Runs each test with each of its sites. A test may fail only because of what an earlier try left behind, so a try counts
   * only if the test passes on clean code twice at the start, just before it, and just after it.
   */
  async run(mutantCopy: MutantCopy, plan: Map<TestCall, number[]>): Promise<TrialResults> {
    const tries = new Map(
      [...plan].map(([call, sites]) => [call, [null, null, ...sites.flatMap((site) => [site, null])]]),
    );
    const reported = new Map<string, TestResult[]>();
    for (const test of await this.runRepeated(mutantCopy, tries, {})) {
      const named = tryNamedIn(test.title);
      const key = `${named?.call} ${named?.nth}`;
      if (named) reported.set(key, [...(reported.get(key) ?? []), { ...test, title: named.title }]);
    }

    const results: TrialResults = { caught: new Map(), passed: new Map() };
    const failedSites = new Set<TriedSite>();
    for (const [call, sites] of tries) {
      // A call in a loop declares several tests.
      const testsOf = (nth: number) => reported.get(`${call.number} ${nth}`) ?? [];
      const passes = (nth: number) =>
        testsOf(nth).length > 0 && testsOf(nth).every(({ outcome }) => outcome === 'passed');
      if (!passes(0) || !passes(1)) continue;
      results.passed.set(
        call,
        sites.flatMap((site, nth) => (site !== null && passes(nth) ? site : [])),
      );
      for (const [nth, site] of sites.entries()) {
        const failed = testsOf(nth).find(fails);
        if (site === null || !failed) continue;
        failedSites.add(site);
        if (passes(nth - 1) && passes(nth + 1) && !results.caught.has(site))
          results.caught.set(site, testLabel({ ...failed, occurrence: 1 }));
      }
    }
    // After a failure, a site's tries are skipped, and are reported as passes.
    for (const [call, sites] of results.passed)
      results.passed.set(
        call,
        sites.filter((site) => !failedSites.has(site)),
      );
    return results;
  }

  /** Returns no results if the run hangs, or the app does not start. */
  private async runRepeated(
    mutantCopy: MutantCopy,
    tries: Map<TestCall, TriedSite[]>,
    trials: Switches['trials'],
  ): Promise<TestResult[]> {
    const { copy } = mutantCopy;
    const { file, tree } = this.host;
    const files = withRepeatedTests(tree, tries);
    let suite = file.suite[this.index] as Suite;
    if (this.selectable.length && !trials?.log) suite = withOnlyFiles(file, suite, [...files.keys()].sort());
    if (isSelectable(suite))
      suite = withPlaywrightOptions(suite, ['--grep=bugwalk-', '--workers=1', '--max-failures=0']);
    try {
      await mutantCopy.reset({ trials });
      await copy.sandbox.put(under('app', files));
      if (this.baseline.servers[this.index] !== 'own') await copy.start();
      return (await runSuite(copy, this.index, suite)).tests;
    } catch (error) {
      if (!(error instanceof CopyFailure)) throw error;
      return [];
    }
  }
}

/** Turns a list of tests for each site into a list of sites for each test. */
export function planOf(tests: Iterable<[site: number, tests: TestCall[]]>): Map<TestCall, number[]> {
  const plan = new Map<TestCall, number[]>();
  for (const [site, calls] of tests)
    for (const call of new Set(calls)) plan.set(call, [...(plan.get(call) ?? []), site]);
  return plan;
}
