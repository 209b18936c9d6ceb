// Takes survivors through the search for witnesses, a wave at a time.
import { allEnded, sha256 } from '../../core/index.ts';
import type { WithMutantCopy } from '../../engine/index.ts';
import { keyOfScript, type Site } from '../../source/index.ts';
import type { Witness } from './edges.ts';
import { groupsAcrossFiles, nearest, nextWave } from './order.ts';
import type { Surveyed, WalkContext } from './survey.ts';
import { screenSite } from './survivors.ts';
import { findWitnesses, symptomOf, WITNESSES, type WitnessedBug } from './witness.ts';

/** The bugs of one case, and another that its overreach brings along. */
export interface BugGroup {
  group: [WitnessedBug, ...WitnessedBug[]];
  beside?: WitnessedBug;
}

export interface BugSearchContext extends Pick<WalkContext, 'bench' | 'candidates' | 'sites' | 'seed'> {
  explored: Surveyed;
  /** Bugs in one case. */
  bugs: number;
}

export class BugFinder {
  /** Bugs that have witnesses, whatever became of them. */
  private readonly found: WitnessedBug[] = [];
  /** Those that wait for another to be combined with. */
  private single: WitnessedBug[] = [];
  /** Most bugs that show at all show at once, so the long search waits until each has had a short one. */
  private readonly putOff = new Set<Site>();

  constructor(
    private readonly options: BugSearchContext,
    private readonly withRig: WithMutantCopy,
  ) {}

  /** Nothing once no survivor is left. What becomes of a draft has no part in this, so timing has none. */
  async wave(): Promise<BugGroup[] | undefined> {
    const { candidates, sites, seed, bugs } = this.options;
    const wave = nextWave(candidates, sites, seed, this.putOff);
    if (!wave.length) return undefined;
    const findings = (await allEnded(wave.map((site) => this.search(site)))).filter(
      (each) => each !== undefined,
    );
    this.found.push(...findings);
    for (const finding of findings.filter(({ site }) => !candidates.of(site).dropped)) {
      const first = finding.witnesses[0] as Witness;
      const symptom = sha256(`${symptomOf(first)} ${keyOfScript(first.script)}`).slice(0, 16);
      const { file, line } = finding.site;
      const twin = candidates.all.find(
        (each) => each.symptom && (each.symptom === symptom || (each.file === file && each.line === line)),
      );
      candidates.update([finding.site], () =>
        twin ? { dropped: 'duplicate', detail: twin.id } : { symptom },
      );
      if (!twin) this.single.push(finding);
    }
    const groups = groupsAcrossFiles(this.single, bugs);
    this.single = this.single.filter((finding) => !groups.flat().includes(finding));
    return groups.map((group) => ({ group, beside: nearest(this.found, group) }));
  }

  private async search(site: Site): Promise<WitnessedBug | undefined> {
    const { candidates, sites, explored, seed } = this.options;
    const isShort = !this.putOff.has(site);
    const finding = await this.withRig('search', (rig) =>
      findWitnesses(rig, site, sites.indexOf(site), explored, isShort ? seed : `${seed} again`, {
        isShort,
        survives: async () =>
          candidates.of(site).stage !== 'built' ||
          screenSite(rig, site, { sites, candidates, screens: explored.screens }),
      }),
    );
    if (candidates.of(site).dropped) return undefined;
    const [first] = finding.witnesses;
    const isEnough = finding.witnesses.length >= WITNESSES.least;
    if (!isEnough && isShort) return void this.putOff.add(site);
    candidates.update([site], () =>
      isEnough ? { stage: 'witnessed' } : { dropped: first ? 'few_witnesses' : 'no_witness' },
    );
    return first ? finding : undefined;
  }
}
