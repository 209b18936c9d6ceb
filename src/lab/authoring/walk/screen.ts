// Finds what catches a site's wrong code in one suite.
import type { Baseline } from '../../../contract/host.ts';
import type { Switches, TestSpan } from '../../../runner/protocol.cts';
import { watchSuites, type MutantCopy, type Watched } from '../../engine/index.ts';
import { Forecast, type SiteForecast } from './forecast.ts';
import {
  compileTests,
  failuresOf,
  isSelectable,
  selectTests,
  type Catch,
  type Selection,
} from './selection.ts';

/** The numbers of sites, each with why it is caught. */
export type CaughtSites = AsyncGenerator<[site: number, why: string]>;

/** A run has to try so many sites to be quicker than one for each. */
const LEAST_SHARED = 2;

/** Watches each of the host's suites on clean code. */
export async function screensOf(rig: MutantCopy, baseline: Baseline): Promise<SuiteScreen[]> {
  const screens: SuiteScreen[] = [];
  for (const [index, watched] of (await watchSuites(rig, baseline)).entries()) {
    const suite = rig.copy.bench.host.file.suite[index];
    const forecast = suite && isSelectable(suite) ? await Forecast.learn(rig, watched) : undefined;
    screens.push(new SuiteScreen(baseline, index, watched, forecast));
  }
  return screens;
}

export class SuiteScreen {
  /** Whether a choice of one file's tests passes by itself on clean code. */
  private readonly proofs = new Map<string, Promise<boolean>>();

  constructor(
    private readonly baseline: Baseline,
    private readonly index: number,
    readonly watched: Watched,
    private readonly forecast: Forecast | undefined,
  ) {}

  /** Whether it can run only the tests that may fail with a site. */
  get isSelective(): boolean {
    return !!this.forecast;
  }

  async prepare(rig: MutantCopy): Promise<void> {
    if (this.forecast) await compileTests(rig, this.index);
  }

  covers(site: number): boolean {
    return this.watched.reach.has(site);
  }

  /** What catches each site among the tests that may fail with it. */
  async *catchers(rig: MutantCopy, sites: number[]): CaughtSites {
    const reach = new Map(
      [...this.watched.reach].filter(([site]) => sites.includes(site)).sort(([a], [b]) => a - b),
    );
    const foreseen = await this.forecast?.outlooks(rig, reach);
    const outlooks = new Map(
      [...reach].map(([site, tests]): [number, SiteForecast | undefined] => [
        site,
        foreseen?.get(site) ??
          (tests === 'all' ? undefined : { doubtful: tests, changed: [], shareable: [] }),
      ]),
    );

    yield* this.inSharedRuns(rig, outlooks);
    for (const [site, outlook] of outlooks) {
      const first = await this.catcher(rig, site, outlook);
      if (first) yield [site, first.why];
    }
  }

  /** Runs the whole suite on the sites all at once, until it passes on those that are left. */
  async *catchersOfAll(rig: MutantCopy, sites: number[]): CaughtSites {
    const [first] = sites.length ? await this.run(rig, { on: sites }) : [];
    if (!first) return;
    const culprit =
      sites.length === 1
        ? ([sites[0] as number, first.why] as [number, string])
        : await this.culprit(rig, sites, first);
    if (culprit) yield culprit;
    for (const part of culprit ? [sites.filter((site) => site !== culprit[0])] : halves(sites))
      yield* this.catchersOfAll(rig, part);
  }

  /** Gives each site a test of its own, and all of those one run. What it settles leaves `outlooks`. */
  private async *inSharedRuns(rig: MutantCopy, outlooks: Map<number, SiteForecast | undefined>): CaughtSites {
    for (;;) {
      const siteOf = new Map<TestSpan, number>();
      for (const [site, outlook] of outlooks) {
        const test = outlook?.shareable.find((each) => !siteOf.has(each));
        if (test) siteOf.set(test, site);
      }
      if (siteOf.size < LEAST_SHARED) return;

      const selection = selectTests([...siteOf.keys()], this.watched.tests);
      const trials = Object.fromEntries([...siteOf].map(([{ id }, site]) => [id, site]));
      const failures = await this.run(rig, { trials }, selection);
      // A test with no site has failed, so the tests of this run did not keep apart.
      if (failures.some((each) => !siteOf.has(this.spanOf(each) as TestSpan))) return;
      for (const [test, site] of siteOf) {
        const failure = failures.find((each) => this.spanOf(each) === test);
        const outlook = outlooks.get(site) as SiteForecast;
        outlook.shareable = outlook.shareable.filter((each) => each !== test);
        if (!failure) outlook.doubtful = outlook.doubtful.filter((each) => each !== test);
        else if (await this.isProved(rig, selection, failure)) {
          outlooks.delete(site);
          yield [site, failure.why];
        }
      }
    }
  }

  /** Begins with the file of the quickest test that gets other replies, since each file takes time to load. */
  private async catcher(rig: MutantCopy, site: number, outlook?: SiteForecast): Promise<Catch | undefined> {
    if (!outlook) return (await this.run(rig, { on: [site] }))[0];
    const { doubtful, changed } = outlook;
    const [quickest] = changed
      .filter((test) => doubtful.includes(test))
      .sort((a, b) => a.until - a.at - (b.until - b.at));
    for (const isFirst of [true, false]) {
      const tests = doubtful.filter(({ file }) => (file === quickest?.file) === isFirst);
      const selection = selectTests(tests, this.watched.tests);
      const [first] = tests.length ? await this.run(rig, { on: [site] }, selection) : [];
      if (first) return (await this.isProved(rig, selection, first)) ? first : this.catcher(rig, site);
    }
    return undefined;
  }

  /** The one site that fails this test by itself, found by halving those that the test reaches. */
  private async culprit(
    rig: MutantCopy,
    sites: number[],
    failure: Catch,
  ): Promise<[number, string] | undefined> {
    const test = this.spanOf(failure);
    const selection = test && this.forecast && selectTests([test], this.watched.tests);
    if (!selection || !(await this.isProved(rig, selection, failure))) return undefined;
    let suspects = sites.filter((site) => {
      const reaching = this.watched.reach.get(site);
      return reaching === 'all' || reaching?.includes(test);
    });
    while (suspects.length > 1) {
      const [some, others] = halves(suspects);
      suspects = (await this.run(rig, { on: some }, selection)).length ? some : others;
    }
    const [site] = suspects;
    const [alone] = site === undefined ? [] : await this.run(rig, { on: [site] }, selection);
    return alone && [site as number, alone.why];
  }

  /** A test may fail only because the one before it was left out. */
  private isProved(rig: MutantCopy, selection: Selection, { test }: Catch): Promise<boolean> {
    const own = selection.has(test?.file ?? '')
      ? new Map([...selection].filter(([file]) => file === test?.file))
      : selection;
    const key = [...own.values()].join('\n');
    const proof = this.proofs.get(key) ?? this.run(rig, {}, own).then((failures) => !failures.length);
    this.proofs.set(key, proof);
    return proof;
  }

  private spanOf({ test }: Catch): TestSpan | undefined {
    return this.watched.tests.find(
      ({ file, path, title }) =>
        file === test?.file && title === test.title && String(path) === String(test.path),
    );
  }

  private run(rig: MutantCopy, switches: Switches, selection?: Selection): Promise<Catch[]> {
    return failuresOf(rig, this.baseline, this.index, switches, selection);
  }
}

const halves = (sites: number[]): [number[], number[]] => [
  sites.slice(0, sites.length >> 1),
  sites.slice(sites.length >> 1),
];
