// Screens with a suite that calls the app's code in its own processes, as those of Vitest, Jest, Mocha and node:test do.
import { limitMs, type MutantCopy } from '../../../engine/index.ts';
import { halves, SuiteScreen, type CaughtSites } from './screen.ts';
import type { TestCall } from './test-calls.ts';
import { planOf, type TestReach } from './trials.ts';

/** How many more of its tests a site gets in each run. Most bugs that the suite catches fail one of the first. */
const TESTS_PER_RUN = [3, 12, 48];
/** With fewer sites, trials would take as many runs as the sites do by themselves. */
const MIN_SITES_FOR_TRIALS = 4;
/** The bodies of one run may take this share of a suite's time limit, which leaves room for hooks and clean tries. */
const TIME_SHARE = 0.2;

export class InProcessScreen extends SuiteScreen {
  readonly isSelective = false;
  private reach: Promise<TestReach> | undefined;
  /** The sites with which a test that reaches them has passed. */
  private readonly likelySurvivors = new Set<number>();

  async *catchWithSelectedTests(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    if (sites.filter((site) => this.covers(site)).length < MIN_SITES_FOR_TRIALS) return;
    const reach = await (this.reach ??= this.trials.learnReach(mutantCopy));
    const untried = new Map(sites.map((site) => [site, reach.tests.get(site) ?? []]));
    for (const count of TESTS_PER_RUN) {
      let msLeft = TIME_SHARE * limitMs(mutantCopy.copy.bench, 'suite');
      const chosen = new Map<number, TestCall[]>([...untried.keys()].map((site) => [site, []]));
      for (let nth = 0; nth < count; nth++) {
        for (const [site, tests] of untried) {
          const test = tests[nth];
          if (test && (msLeft -= reach.ms.get(test) ?? 0) > 0) chosen.get(site)?.push(test);
        }
      }
      if ([...chosen.values()].filter(({ length }) => length).length < MIN_SITES_FOR_TRIALS) return;

      const plan = planOf(chosen);
      const { caught, passed } = await this.trials.run(mutantCopy, plan);
      for (const site of [...passed.values()].flat()) this.likelySurvivors.add(site);
      const isUsable = (test: TestCall) => passed.has(test) || !plan.has(test);
      for (const [site, tests] of untried)
        untried.set(
          site,
          tests.filter((test) => isUsable(test) && !plan.get(test)?.includes(site)),
        );
      for (const site of caught.keys()) untried.delete(site);
      yield* caught;
    }
  }

  /** Sites that no trial has tested go in groups that grow while the suite passes, and shrink when it fails. */
  async *catchWithWholeSuite(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const untested = sites.filter((site) => this.covers(site) && !this.likelySurvivors.has(site));
    yield* this.bisect(
      mutantCopy,
      sites.filter((site) => !untested.includes(site)),
    );
    for (let size = 1; untested.length;) {
      let hasCaught = false;
      for await (const caught of this.bisect(mutantCopy, untested.splice(0, size))) {
        hasCaught = true;
        yield caught;
      }
      size = hasCaught ? Math.ceil(size / 4) : 2 * size;
    }
  }

  /** With `isFailing`, the suite is known to fail with all of these sites on. */
  private async *bisect(mutantCopy: MutantCopy, sites: number[], isFailing = false): CaughtSites {
    if (!sites.length) return;
    if (!isFailing || sites.length === 1) {
      const [failure] = await this.run(mutantCopy, { on: sites });
      if (!failure) return;
      if (sites.length === 1) return yield [sites[0] as number, failure.why];
    }
    const [some, others] = halves(sites);
    let hasCaught = false;
    for await (const caught of this.bisect(mutantCopy, some)) {
      hasCaught = true;
      yield caught;
    }
    yield* this.bisect(mutantCopy, others, !hasCaught);
  }
}
