// Searches the surviving sites for witnesses, a few sites (one wave) at a time.
import { allEnded, plural, sha256 } from '../../core/index.ts';
import type { WithMutantCopy } from '../../engine/index.ts';
import { keyOfScript, type Site } from '../../source/index.ts';
import type { Witness } from './boundary-checks.ts';
import { groupsAcrossFiles, leastTried, nearestOtherBug, WAVE_SIZE } from './order.ts';
import type { Surveyed, WalkContext } from './survey.ts';
import { screenSite, screenSites } from './screening/survivors.ts';
import { findWitnesses, symptomOf, WITNESS_COUNT, type WitnessedBug } from './witness.ts';

/** The bugs of one case, and another bug for the case's overreach probe to introduce. */
export interface BugGroup {
  group: [WitnessedBug, ...WitnessedBug[]];
  otherBug?: WitnessedBug;
}

export interface BugSearchContext extends Pick<
  WalkContext,
  'bench' | 'candidates' | 'sites' | 'seed' | 'jobs'
> {
  explored: Surveyed;
  bugsPerCase: number;
}

/** How many sites are screened at a time. The first lot is small, so that the first case comes early. */
const [FIRST_LOT, LATER_LOTS] = [40, 160];

export class BugFinder {
  /** Every bug with a witness, including those that were dropped later. */
  private readonly found: WitnessedBug[] = [];
  /** Bugs that are waiting for another bug to be combined with. */
  private ungrouped: WitnessedBug[] = [];
  /**
   * Sites whose short search failed. Most bugs that show at all show quickly, so long searches wait until every site
   * has had a short one.
   */
  private readonly postponed = new Set<Site>();
  private readonly unscreened: Set<Site>;
  private lotSize = FIRST_LOT;

  constructor(
    private readonly options: BugSearchContext,
    private readonly withMutantCopy: WithMutantCopy,
  ) {
    this.unscreened = new Set(options.explored.isDeferred ? this.live() : []);
  }

  /**
   * Returns undefined when no survivor is left. The result does not depend on what happens to drafts, so timing cannot
   * change it.
   */
  async searchNextWave(): Promise<BugGroup[] | undefined> {
    const { candidates, seed, bugsPerCase } = this.options;
    const screened = () => this.live().filter((site) => !this.unscreened.has(site));
    while (this.unscreened.size && screened().filter((site) => !this.postponed.has(site)).length < WAVE_SIZE)
      await this.screenNextLot();
    const wave = leastTried(candidates, screened(), seed, WAVE_SIZE, this.postponed);
    if (!wave.length) return undefined;
    const witnessed = (await allEnded(wave.map((site) => this.search(site)))).filter(
      (each) => each !== undefined,
    );
    this.found.push(...witnessed);
    for (const bug of witnessed.filter(({ site }) => !candidates.of(site).dropped)) {
      const first = bug.witnesses[0] as Witness;
      const symptom = sha256(`${symptomOf(first)} ${keyOfScript(first.script)}`).slice(0, 16);
      const { file, line } = bug.site;
      const duplicate = candidates.all.find(
        (each) => each.symptom && (each.symptom === symptom || (each.file === file && each.line === line)),
      );
      candidates.update([bug.site], () =>
        duplicate ? { dropped: 'duplicate', detail: duplicate.id } : { symptom },
      );
      if (!duplicate) this.ungrouped.push(bug);
    }
    const groups = groupsAcrossFiles(this.ungrouped, bugsPerCase);
    this.ungrouped = this.ungrouped.filter((bug) => !groups.flat().includes(bug));
    return groups.map((group) => ({ group, otherBug: nearestOtherBug(this.found, group) }));
  }

  /** The sites that are still to be searched. */
  private live(): Site[] {
    const { candidates, sites } = this.options;
    return [...candidates.at('survived', sites), ...candidates.at('built', sites)];
  }

  /** Where each site would cost a run of the whole suite, that run waits until a request has shown the site's bug. */
  private async screenNextLot(): Promise<void> {
    const { bench, candidates, sites, explored, seed, jobs } = this.options;
    const { screens } = explored;
    const lot = leastTried(candidates, [...this.unscreened], seed, this.lotSize);
    for (const site of lot) this.unscreened.delete(site);
    this.lotSize = LATER_LOTS;
    const built = candidates.at('built', lot);
    if (built.length) bench.job.note(`Running the suite on ${plural(built.length, 'site')}`);
    await screenSites(
      built,
      { sites, candidates, screens, withMutantCopy: this.withMutantCopy },
      jobs ?? bench.backend.capacity,
      { selectedOnly: !screens.every(({ isSelective }) => isSelective) },
    );
  }

  private async search(site: Site): Promise<WitnessedBug | undefined> {
    const { candidates, sites, explored, seed } = this.options;
    const isShort = !this.postponed.has(site);
    const bug = await this.withMutantCopy('search', (mutantCopy) =>
      findWitnesses(mutantCopy, site, sites.indexOf(site), explored, isShort ? seed : `${seed} again`, {
        isShort,
        survives: async () =>
          candidates.of(site).stage !== 'built' ||
          screenSite(mutantCopy, site, { sites, candidates, screens: explored.screens }),
      }),
    );
    if (candidates.of(site).dropped) return undefined;
    const [first] = bug.witnesses;
    const isEnough = bug.witnesses.length >= WITNESS_COUNT.min;
    if (!isEnough && isShort) return void this.postponed.add(site);
    candidates.update([site], () =>
      isEnough ? { stage: 'witnessed' } : { dropped: first ? 'few_witnesses' : 'no_witness' },
    );
    return first ? bug : undefined;
  }
}
