import { existsSync } from 'node:fs';
import { funnelOf, hasReached } from '../../../contract/funnel.ts';
import type { Candidate, Walk } from '../../../contract/walk.ts';
import { findEntries, keyOf, readEntriesOfType, type RunningJob } from '../../core/index.ts';
import type { Site } from '../../source/index.ts';

/**
 * Keys that decide which results of earlier walks can be reused. Neither key depends on the list of sites, because a
 * harvest, an edited shape or an upgrade changes that list.
 */
export interface CandidateKeys {
  sites: string;
  cases: string;
}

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

  /** Loads the results of earlier walks for these sites. Returns how many of the sites they had screened. */
  async resume(sites: Site[], keys: CandidateKeys): Promise<number> {
    const { store, id } = this.job;
    // Walks with the same keys come last, so that what they found wins.
    const earlier = (await findEntries(store, 'walk', 'walk_planned', { 'keys.sites': keys.sites }))
      .filter(({ job }) => job !== id)
      .map((plan) => ({ job: plan.job, isSame: plan.keys.cases === keys.cases }))
      .sort((a, b) => Number(a.isSame) - Number(b.isSame));
    const known = new Map<string, Candidate>();
    for (const { job, isSame } of earlier) {
      for (const entry of await readEntriesOfType(store, [job], 'candidates')) {
        for (const each of entry.candidates) {
          const { id, shape, file, line, change, covered } = each;
          if (hasReached(each, 'survived'))
            known.set(
              id,
              isSame && each.dropped ? each : { id, shape, file, line, change, covered, stage: 'survived' },
            );
          else if (each.dropped === 'caught' || (isSame && each.dropped === 'no_witness'))
            known.set(id, each);
        }
      }
    }
    const resumed = sites.filter((site) => known.get(site.id)?.change === this.of(site).change);
    this.update(resumed, (site) => known.get(site.id) ?? {});
    return resumed.length;
  }

  /** Loads the cases that earlier walks made in this folder, even if their shapes have since changed. */
  async resumeCases(
    { host, seed, out, bugs }: { host: string; seed: string; out: string; bugs: number },
    isChosen: (file: string) => boolean,
  ): Promise<void> {
    const { store } = this.job;
    const earlier = await findEntries(store, 'walk', 'walk_planned', { host, seed, out });
    const byFolder = new Map<string, Map<string, Candidate>>();
    const jobs = earlier.map(({ job }) => job);
    for (const entry of await readEntriesOfType(store, jobs, 'candidates'))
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
