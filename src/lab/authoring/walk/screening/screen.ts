// Screening: finds out whether one suite catches each site's bug, and with which test.
import type { Baseline } from '../../../../contract/host.ts';
import type { Switches } from '../../../../runner/protocol.cts';
import type { MutantCopy, Watched } from '../../../engine/index.ts';
import type { Host } from '../../../source/index.ts';
import { runSuiteWithSwitches, type Selection, type SuiteFailure } from './selection.ts';
import { Trials } from './trials.ts';

/** Yields the number of each caught site, with the failure that caught it. */
export type CaughtSites = AsyncGenerator<[site: number, why: string]>;

export abstract class SuiteScreen {
  /** Whether `catchWithSelectedTests` runs every test that may fail, so that few caught sites are left after it. */
  abstract readonly isSelective: boolean;
  protected readonly trials: Trials;
  /** By a selection's filters. */
  private readonly passingAlone = new Map<string, Promise<boolean>>();

  constructor(
    host: Host,
    private readonly baseline: Baseline,
    protected readonly index: number,
    readonly watched: Watched,
  ) {
    this.trials = new Trials(host, baseline, index);
  }

  covers(site: number): boolean {
    return this.watched.reach.has(site);
  }

  /** Runs tests that may fail with each site's bug, and yields the sites that they catch. */
  abstract catchWithSelectedTests(mutantCopy: MutantCopy, sites: number[]): CaughtSites;

  /** Yields sites until the whole suite has passed with each of the others on. No two of the sites may overlap. */
  abstract catchWithWholeSuite(mutantCopy: MutantCopy, sites: number[]): CaughtSites;

  /** Whether these tests pass on clean code without the others, on whose data they may rely. */
  protected passesAlone(mutantCopy: MutantCopy, selection: Selection): Promise<boolean> {
    const key = [...selection.values()].join('\n');
    const passes =
      this.passingAlone.get(key) ?? this.run(mutantCopy, {}, selection).then((failures) => !failures.length);
    this.passingAlone.set(key, passes);
    return passes;
  }

  protected run(mutantCopy: MutantCopy, switches: Switches, selection?: Selection): Promise<SuiteFailure[]> {
    return runSuiteWithSwitches(mutantCopy, this.baseline, this.index, switches, selection);
  }
}
