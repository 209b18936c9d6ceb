// Screens with a suite that calls the app's code in its own processes, as those of Vitest, Jest, Mocha and node:test do.
import type { MutantCopy } from '../../../engine/index.ts';
import { SuiteScreen, type CaughtSites } from './screen.ts';
import { halves, separatingGroups } from './groups.ts';
import type { Selection } from './selection.ts';
import type { TestCall } from './test-calls.ts';
import { planOf, type TestReach } from './trials.ts';

/** How many more of its tests a site gets in each run. Most bugs that the suite catches fail one of the first. */
const TESTS_PER_RUN = [2, 12, 48];
/** With fewer sites, trials would take as many runs as the sites do by themselves. */
const MIN_SITES_FOR_TRIALS = 4;
/** A run has this many tries more than the suite has tests, so that it ends within the suite's time limit. */
const EXTRA_TRIES = 200;
const FIRST_GROUP_SIZE = 4;

export class InProcessScreen extends SuiteScreen {
  readonly isSelective = false;
  private reach: Promise<TestReach> | undefined;
  /** The sites with which a test that reaches them has passed. */
  private readonly likelySurvivors = new Set<number>();

  async *catchWithSelectedTests(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    if (sites.filter((site) => this.covers(site)).length < MIN_SITES_FOR_TRIALS) return;
    const reach = await (this.reach ??= this.trials.learnReach(mutantCopy));
    const untried = new Map(sites.map((site) => [site, reach.get(site) ?? []]));
    for (const count of TESTS_PER_RUN) {
      let triesLeft = this.trials.calls.length + EXTRA_TRIES;
      const chosen = new Map<number, TestCall[]>([...untried.keys()].map((site) => [site, []]));
      for (let nth = 0; nth < count; nth++) {
        for (const [site, tests] of untried) {
          const test = tests[nth];
          if (test && triesLeft-- > 0) chosen.get(site)?.push(test);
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

  /** The sites that no trial has tested are the likelier to fail, so they are kept apart. */
  async *catchWithWholeSuite(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const isUntested = (site: number) => this.covers(site) && !this.likelySurvivors.has(site);
    yield* this.untilSuitePasses(
      mutantCopy,
      sites.filter((site) => !isUntested(site)),
    );
    const left = new Set(sites.filter(isUntested));
    // Two bugs may undo each other, as when a name loses its `toLowerCase` both where it is stored and where it is looked up.
    for (const groupsOf of [(all: number[]) => [all], separatingGroups]) {
      for (const group of groupsOf([...left])) {
        for await (const caught of this.untilSuitePasses(
          mutantCopy,
          group.filter((site) => left.has(site)),
        )) {
          left.delete(caught[0]);
          yield caught;
        }
      }
    }
  }

  /** Turns all the bugs on at once. If a test fails, the culprits are looked for with its file alone, where that can be run. */
  private async *untilSuitePasses(mutantCopy: MutantCopy, sites: number[]): CaughtSites {
    const [failure] = sites.length ? await this.run(mutantCopy, { on: sites }) : [];
    if (!failure) return;
    if (sites.length === 1) {
      yield [sites[0] as number, failure.why];
      return;
    }

    const file = this.trials.fileOf(failure);
    const selection: Selection = new Map(file ? [[file, [file]]] : []);
    const isNarrowed = !!file && (await this.passesAlone(mutantCopy, selection));
    const left = new Set(sites);
    for await (const caught of this.inGroups(mutantCopy, sites, isNarrowed ? selection : undefined)) {
      left.delete(caught[0]);
      yield caught;
    }
    if (!isNarrowed) return;
    for (const part of left.size < sites.length ? [[...left]] : halves(sites))
      yield* this.untilSuitePasses(mutantCopy, part);
  }

  /** The groups grow while the tests pass, and shrink when they fail. */
  private async *inGroups(mutantCopy: MutantCopy, sites: number[], selection?: Selection): CaughtSites {
    const waiting = [...sites];
    for (let size = Math.min(FIRST_GROUP_SIZE, sites.length >> 1); waiting.length;) {
      let count = 0;
      for await (const caught of this.bisect(mutantCopy, waiting.splice(0, size), selection)) {
        count++;
        yield caught;
      }
      size = count ? Math.ceil(size / (count + 1)) : 2 * size;
    }
  }

  /** With `isFailing`, the tests are known to fail with all of these sites on. */
  private async *bisect(
    mutantCopy: MutantCopy,
    sites: number[],
    selection?: Selection,
    isFailing = false,
  ): CaughtSites {
    if (!isFailing || sites.length === 1) {
      const [failure] = await this.run(mutantCopy, { on: sites }, selection);
      if (!failure) return;
      if (sites.length === 1) {
        yield [sites[0] as number, failure.why];
        return;
      }
    }
    const [some, others] = halves(sites);
    let hasCaught = false;
    for await (const caught of this.bisect(mutantCopy, some, selection)) {
      hasCaught = true;
      yield caught;
    }
    yield* this.bisect(mutantCopy, others, selection, !hasCaught);
  }
}
