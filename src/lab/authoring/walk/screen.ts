// Screening: finds out whether one suite catches each site's bug, and with which test.
import type { Baseline } from '../../../contract/host.ts';
import type { Switches, TestSpan } from '../../../runner/protocol.cts';
import { isSelectable, watchSuites, type MutantCopy, type Watched } from '../../engine/index.ts';
import { Forecast, type SiteForecast } from './forecast.ts';
import {
  compileTests,
  runSuiteWithSwitches,
  selectTests,
  type Selection,
  type SuiteFailure,
} from './selection.ts';

/** Yields the number of each caught site, with the failure that caught it. */
export type CaughtSites = AsyncGenerator<[site: number, why: string]>;

/** A smaller batch is no faster than separate runs. */
const MIN_MUTANTS_PER_BATCH = 2;

/** Runs each of the host's suites on clean code, recording its requests and the sites that its tests reach. */
export async function createSuiteScreens(mutantCopy: MutantCopy, baseline: Baseline): Promise<SuiteScreen[]> {
  const screens: SuiteScreen[] = [];
  for (const [index, watched] of (await watchSuites(mutantCopy, baseline)).entries()) {
    const suite = mutantCopy.copy.bench.host.file.suite[index];
    const forecast = suite && isSelectable(suite) ? await Forecast.learn(mutantCopy, watched) : undefined;
    screens.push(new SuiteScreen(baseline, index, watched, forecast));
  }
  return screens;
}

export class SuiteScreen {
  /** Whether a selection of one file's tests passes alone on clean code, by the selection's filters. */
  private readonly passesAloneCache = new Map<string, Promise<boolean>>();

  constructor(
    private readonly baseline: Baseline,
    private readonly index: number,
    readonly watched: Watched,
    private readonly forecast: Forecast | undefined,
  ) {}

  /** Whether the suite can be limited to the tests that may fail with a site's bug. */
  get isSelective(): boolean {
    return !!this.forecast;
  }

  async prepare(mutantCopy: MutantCopy): Promise<void> {
    if (this.forecast) await compileTests(mutantCopy, this.index);
  }

  covers(site: number): boolean {
    return this.watched.reach.has(site);
  }

  /** Runs only the tests that may fail with each site's bug, and yields the sites that they catch. */
  async *catchWithSelectedTests(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const reach = new Map(
      [...this.watched.reach].filter(([site]) => sites.includes(site)).sort(([a], [b]) => a - b),
    );
    const replayed = await this.forecast?.forSites(mutantCopy, reach);
    const forecasts = new Map(
      [...reach].map(([site, tests]): [number, SiteForecast | undefined] => [
        site,
        replayed?.get(site) ?? (tests === 'all' ? undefined : { mayFail: tests, changed: [], shareable: [] }),
      ]),
    );

    yield* this.catchInBatches(mutantCopy, forecasts);
    for (const [site, forecast] of forecasts) {
      const first = await this.firstFailure(mutantCopy, site, forecast);
      if (first) yield [site, first.why];
    }
  }

  /** Runs the whole suite with all the bugs on at once, yielding and removing caught sites until it passes. */
  async *catchWithWholeSuite(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const [first] = sites.length ? await this.run(mutantCopy, { on: sites }) : [];
    if (!first) return;
    const culprit =
      sites.length === 1
        ? ([sites[0] as number, first.why] as [number, string])
        : await this.findCulprit(mutantCopy, sites, first);
    if (culprit) yield culprit;
    for (const part of culprit ? [sites.filter((site) => site !== culprit[0])] : halves(sites))
      yield* this.catchWithWholeSuite(mutantCopy, part);
  }

  /**
   * Assigns each site a different test, and runs those tests in one batch. Caught sites and tests that passed are
   * removed from `forecasts`.
   */
  private async *catchInBatches(
    mutantCopy: MutantCopy,
    forecasts: Map<number, SiteForecast | undefined>,
  ): CaughtSites {
    for (;;) {
      const siteOf = new Map<TestSpan, number>();
      for (const [site, forecast] of forecasts) {
        const test = forecast?.shareable.find((each) => !siteOf.has(each));
        if (test) siteOf.set(test, site);
      }
      if (siteOf.size < MIN_MUTANTS_PER_BATCH) return;

      const selection = selectTests([...siteOf.keys()], this.watched.tests);
      const trials = Object.fromEntries([...siteOf].map(([{ id }, site]) => [id, site]));
      const failures = await this.run(mutantCopy, { trials }, selection);
      // A test that was assigned no site has failed, so the tests of this batch were not isolated from each other.
      if (failures.some((each) => !siteOf.has(this.spanOf(each) as TestSpan))) return;
      for (const [test, site] of siteOf) {
        const failure = failures.find((each) => this.spanOf(each) === test);
        const forecast = forecasts.get(site) as SiteForecast;
        forecast.shareable = forecast.shareable.filter((each) => each !== test);
        if (!failure) forecast.mayFail = forecast.mayFail.filter((each) => each !== test);
        else if (await this.passesOnCleanCode(mutantCopy, selection, failure)) {
          forecasts.delete(site);
          yield [site, failure.why];
        }
      }
    }
  }

  /**
   * Finds a test that fails with the site's bug on. Each file takes time to load, so it first runs only the file of the
   * quickest test whose replies changed.
   */
  private async firstFailure(
    mutantCopy: MutantCopy,
    site: number,
    forecast?: SiteForecast,
  ): Promise<SuiteFailure | undefined> {
    if (!forecast) return (await this.run(mutantCopy, { on: [site] }))[0];
    const { mayFail, changed } = forecast;
    const [quickest] = changed
      .filter((test) => mayFail.includes(test))
      .sort((a, b) => a.until - a.at - (b.until - b.at));
    for (const isFirst of [true, false]) {
      const tests = mayFail.filter(({ file }) => (file === quickest?.file) === isFirst);
      const selection = selectTests(tests, this.watched.tests);
      const [first] = tests.length ? await this.run(mutantCopy, { on: [site] }, selection) : [];
      if (first)
        return (await this.passesOnCleanCode(mutantCopy, selection, first))
          ? first
          : this.firstFailure(mutantCopy, site);
    }
    return undefined;
  }

  /** Finds a site whose bug alone fails this test, by bisecting the sites that the test reaches. */
  private async findCulprit(
    mutantCopy: MutantCopy,
    sites: number[],
    failure: SuiteFailure,
  ): Promise<[number, string] | undefined> {
    const test = this.spanOf(failure);
    const selection = test && this.forecast && selectTests([test], this.watched.tests);
    if (!selection || !(await this.passesOnCleanCode(mutantCopy, selection, failure))) return undefined;
    let suspects = sites.filter((site) => {
      const reaching = this.watched.reach.get(site);
      return reaching === 'all' || reaching?.includes(test);
    });
    while (suspects.length > 1) {
      const [some, others] = halves(suspects);
      suspects = (await this.run(mutantCopy, { on: some }, selection)).length ? some : others;
    }
    const [site] = suspects;
    const [alone] = site === undefined ? [] : await this.run(mutantCopy, { on: [site] }, selection);
    return alone && [site as number, alone.why];
  }

  /**
   * Whether the failed test's selection passes on clean code. A test may fail only because an earlier test was left
   * out.
   */
  private passesOnCleanCode(
    mutantCopy: MutantCopy,
    selection: Selection,
    { test }: SuiteFailure,
  ): Promise<boolean> {
    const own = selection.has(test?.file ?? '')
      ? new Map([...selection].filter(([file]) => file === test?.file))
      : selection;
    const key = [...own.values()].join('\n');
    const passes =
      this.passesAloneCache.get(key) ?? this.run(mutantCopy, {}, own).then((failures) => !failures.length);
    this.passesAloneCache.set(key, passes);
    return passes;
  }

  private spanOf({ test }: SuiteFailure): TestSpan | undefined {
    return this.watched.tests.find(
      ({ file, path, title }) =>
        file === test?.file && title === test.title && String(path) === String(test.path),
    );
  }

  private run(mutantCopy: MutantCopy, switches: Switches, selection?: Selection): Promise<SuiteFailure[]> {
    return runSuiteWithSwitches(mutantCopy, this.baseline, this.index, switches, selection);
  }
}

const halves = (sites: number[]): [number[], number[]] => [
  sites.slice(0, sites.length >> 1),
  sites.slice(sites.length >> 1),
];
