import { existsSync } from 'node:fs';
import { funnelOf, hasReached } from '../../../contract/funnel.ts';
import type { Candidate, Walk } from '../../../contract/walk.ts';
import {
  findEntries,
  keyOf,
  readEntriesOfType,
  readResumedEntries,
  type RunningJob,
} from '../../core/index.ts';
import type { Site } from '../../source/index.ts';

const changeHash = ({ file, start, end, wrong }: Site) => keyOf(file, start, end, wrong).slice(0, 16);

/** Tracks each site's stage in the funnel. Every change is written to the journal, so that a later walk can resume. */
export class Candidates {
  private readonly byId = new Map<string, Candidate>();

  constructor(private readonly job: RunningJob) {}

  get all(): Candidate[] {
    return [...this.byId.values()];
  }

  of(site: Site): Candidate {
    const { id, shape, file, line } = site;
    return this.byId.get(id) ?? { id, shape, file, line, change: changeHash(site), stage: 'sites' };
  }

  /** Returns the sites that are at this stage and have not been dropped. */
  at(stage: Candidate['stage'], sites: Site[]): Site[] {
    return sites.filter((site) => this.of(site).stage === stage && !this.of(site).dropped);
  }

  update(sites: Site[], change: (site: Site) => Partial<Candidate>): void {
    this.put(sites.map((site) => ({ ...this.of(site), ...change(site) })));
  }

  private put(candidates: Candidate[]): void {
    for (const candidate of candidates) this.byId.set(candidate.id, candidate);
    if (candidates.length) this.job.emit({ type: 'candidates', candidates });
  }

  /** Takes these candidates of earlier walks for the sites whose change is still the same. Returns how many sites. */
  private restore(sites: Site[], earlier: Candidate[]): number {
    const known = new Map(earlier.map((each) => [each.id, each]));
    const same = sites.filter((site) => known.get(site.id)?.change === this.of(site).change);
    this.update(same, (site) => known.get(site.id) ?? {});
    return same.length;
  }

  /**
   * Takes what the suite said of these sites in any walk of the same code, whatever its seed and folder. Returns how
   * many it had screened. The key does not depend on the list of sites, which a harvest or an upgrade changes.
   */
  async reuseScreening(sites: Site[], sitesKey: string): Promise<number> {
    const { store, id: ownJob } = this.job;
    const plans = await findEntries(store, 'walk', 'walk_planned', { 'keys.sites': sitesKey });
    const jobs = plans.map(({ job }) => job).filter((job) => job !== ownJob);
    const screened = (await readEntriesOfType(store, jobs, 'candidates'))
      .flatMap(({ candidates }) => candidates)
      .flatMap((each): Candidate[] => {
        const { id, shape, file, line, change, covered } = each;
        if (hasReached(each, 'survived'))
          return [{ id, shape, file, line, change, covered, stage: 'survived' }];
        return each.dropped === 'caught' ? [each] : [];
      });
    return this.restore(sites, screened);
  }

  /** Drops again what the resumed walks dropped after screening, if they had the same traffic and settings. */
  async resumeDrops(sites: Site[], casesKey: string): Promise<void> {
    const plans = await readResumedEntries(this.job, 'walk_planned');
    const jobs = plans.filter(({ keys }) => keys.cases === casesKey).map(({ job }) => job);
    const dropped = (await readEntriesOfType(this.job.store, jobs, 'candidates'))
      .flatMap(({ candidates }) => candidates)
      .filter((each) => each.dropped === 'no_witness' || (each.dropped && hasReached(each, 'survived')));
    this.restore(sites, dropped);
  }

  /** Loads the cases that the resumed walks made, even if their shapes have since changed. */
  async resumeCases(bugs: number, isChosen: (file: string) => boolean): Promise<void> {
    const byFolder = new Map<string, Map<string, Candidate>>();
    for (const entry of await readResumedEntries(this.job, 'candidates'))
      for (const each of entry.candidates)
        if (each.dir)
          byFolder.set(each.dir, (byFolder.get(each.dir) ?? new Map<string, Candidate>()).set(each.id, each));
    for (const [dir, byId] of byFolder) {
      const own = [...byId.values()];
      if (existsSync(dir) && own.length === bugs && own.every(({ file }) => isChosen(file))) this.put(own);
    }
  }

  result(): Pick<Walk, 'cases' | 'funnel' | 'blindSpots' | 'candidates'> {
    const { all } = this;
    const dirs = [...new Set(all.flatMap(({ dir }) => dir ?? []))];
    return {
      cases: dirs.map((dir) => ({
        dir,
        shape: all
          .filter((each) => each.dir === dir)
          .map(({ shape }) => shape)
          .join('+'),
      })),
      funnel: funnelOf(all),
      blindSpots: all
        .filter((each) => hasReached(each, 'survived'))
        .map(({ file, line, shape, covered }) => ({ file, line, shape, covered })),
      candidates: all,
    };
  }
}
