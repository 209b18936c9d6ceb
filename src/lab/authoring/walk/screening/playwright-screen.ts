// Screens with a Playwright suite, whose tests can be chosen one by one and whose requests can be replayed.
import type { Baseline } from '../../../../contract/host.ts';
import type { TestSpan } from '../../../../runner/protocol.cts';
import type { MutantCopy, Watched } from '../../../engine/index.ts';
import type { Host } from '../../../source/index.ts';
import type { Forecast, SiteForecast } from './forecast.ts';
import { halves } from './groups.ts';
import { SuiteScreen, type CaughtSites } from './screen.ts';
import { compileTests, selectTests, type Selection, type SuiteFailure } from './selection.ts';
import { planOf } from './trials.ts';

/** For each run of trials, how many tests with changed replies to look for. The first of them usually fails. */
const CHANGED_TESTS_PER_RUN = [1, 12];
/** With fewer sites, a run of trials is no faster than separate runs. */
const MIN_SITES_FOR_TRIALS = 2;

export class PlaywrightScreen extends SuiteScreen {
  readonly isSelective = true;

  constructor(
    host: Host,
    baseline: Baseline,
    index: number,
    watched: Watched,
    private readonly forecast: Forecast,
  ) {
    super(host, baseline, index, watched);
  }

  async *catchWithSelectedTests(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    await compileTests(mutantCopy, this.index);
    const forecasts = this.forecast.begin(sites.filter((site) => this.covers(site)));
    for (const enough of CHANGED_TESTS_PER_RUN) {
      await this.forecast.refine(mutantCopy, forecasts, enough);
      yield* this.catchInTrials(mutantCopy, forecasts);
    }
    for (const [site, forecast] of forecasts) {
      const first = await this.firstFailure(mutantCopy, site, forecast.isStartable ? forecast : undefined);
      if (first) yield [site, first.why];
    }
  }

  /** Turns all the bugs on at once, and takes caught sites out until the suite passes. */
  async *catchWithWholeSuite(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const [first] = sites.length ? await this.run(mutantCopy, { on: sites }) : [];
    if (!first) return;
    const culprits = new Map(
      sites.length === 1
        ? [[sites[0] as number, first.why]]
        : await this.findCulprits(mutantCopy, sites, first),
    );
    yield* culprits;
    for (const part of culprits.size ? [sites.filter((site) => !culprits.has(site))] : halves(sites))
      yield* this.catchWithWholeSuite(mutantCopy, part);
  }

  /** Takes the caught sites, and the tests that passed, out of `forecasts`. */
  private async *catchInTrials(mutantCopy: MutantCopy, forecasts: Map<number, SiteForecast>): CaughtSites {
    const callOf = ({ file, line }: TestSpan) => this.trials.callAt(file, line);
    const tests = [...forecasts]
      .map(
        ([site, each]) =>
          [site, this.forecast.shareable(each).flatMap((test) => callOf(test) ?? [])] satisfies [
            number,
            unknown,
          ],
      )
      .filter(([, calls]) => calls.length);
    if (tests.length < MIN_SITES_FOR_TRIALS) return;
    const { caught, passed } = await this.trials.run(mutantCopy, planOf(tests));
    for (const site of caught.keys()) forecasts.delete(site);
    for (const [site, forecast] of forecasts) {
      const mayFail = (test: TestSpan) => {
        const call = callOf(test);
        return !call || !passed.get(call)?.includes(site) || !this.forecast.isDirect(test);
      };
      forecast.mayFail = forecast.mayFail.filter(mayFail);
      forecast.changed = forecast.changed.filter(mayFail);
    }
    yield* caught;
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

  /** Finds sites whose bugs alone fail this test: in trials, or else by bisecting the sites that the test reaches. */
  private async findCulprits(
    mutantCopy: MutantCopy,
    sites: number[],
    failure: SuiteFailure,
  ): Promise<[number, string][]> {
    const test = this.spanOf(failure);
    if (!test) return [];
    let suspects = sites.filter((site) => {
      const reaching = this.watched.reach.get(site);
      return reaching === 'all' || reaching?.includes(test);
    });
    const call = this.trials.callAt(test.file, test.line);
    // A trial switches a site for the test's own requests alone.
    const inTests = suspects.filter((site) => this.watched.reach.get(site) !== 'all');
    const canTry = call && inTests.length && this.forecast.isDirect(test);
    const tried = canTry ? await this.trials.run(mutantCopy, new Map([[call, inTests]])) : undefined;
    if (tried?.caught.size) return [...tried.caught];

    const selection = selectTests([test], this.watched.tests);
    if (!(await this.passesOnCleanCode(mutantCopy, selection, failure))) return [];
    while (suspects.length > 1) {
      const [some, others] = halves(suspects);
      suspects = (await this.run(mutantCopy, { on: some }, selection)).length ? some : others;
    }
    const [site] = suspects;
    const [alone] = site === undefined ? [] : await this.run(mutantCopy, { on: [site] }, selection);
    return alone ? [[site as number, alone.why]] : [];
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
    return this.passesAlone(mutantCopy, own);
  }

  private spanOf({ test }: SuiteFailure): TestSpan | undefined {
    return this.watched.tests.find(
      ({ file, path, title }) =>
        file === test?.file && title === test.title && String(path) === String(test.path),
    );
  }
}
