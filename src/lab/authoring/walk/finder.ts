// Searches the surviving sites for witnesses, a few sites (one wave) at a time.
import { allEnded, sha256 } from '../../core/index.ts';
import type { WithMutantCopy } from '../../engine/index.ts';
import { keyOfScript, type Site } from '../../source/index.ts';
import type { Witness } from './boundary-checks.ts';
import { groupsAcrossFiles, nearestOtherBug, nextWave } from './order.ts';
import type { Surveyed, WalkContext } from './survey.ts';
import { screenSite } from './survivors.ts';
import { findWitnesses, symptomOf, WITNESS_COUNT, type WitnessedBug } from './witness.ts';

/** The bugs of one case, and another bug for the case's overreach probe to introduce. */
export interface BugGroup {
  group: [WitnessedBug, ...WitnessedBug[]];
  otherBug?: WitnessedBug;
}

export interface BugSearchContext extends Pick<WalkContext, 'bench' | 'candidates' | 'sites' | 'seed'> {
  explored: Surveyed;
  bugsPerCase: number;
}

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

  constructor(
    private readonly options: BugSearchContext,
    private readonly withMutantCopy: WithMutantCopy,
  ) {}

  /**
   * Returns undefined when no survivor is left. The result does not depend on what happens to drafts, so timing cannot
   * change it.
   */
  async searchNextWave(): Promise<BugGroup[] | undefined> {
    const { candidates, sites, seed, bugsPerCase } = this.options;
    const wave = nextWave(candidates, sites, seed, this.postponed);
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
