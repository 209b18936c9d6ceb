import { funnelOf, hasReached } from '../../contract/funnel.ts';
import type { Candidate, Walk } from '../../contract/walk.ts';
import type { RunningJob } from '../job/job.ts';
import type { Site } from '../shape/sites.ts';
import { readEntries } from '../store/journal.ts';
import { existsSync } from 'node:fs';

export interface Keys {
  sites: string;
  cases: string;
}

/** Where each site stands. Every change goes into the journal, from which a later walk goes on. */
export class Candidates {
  private readonly byId = new Map<string, Candidate>();

  constructor(private readonly job: RunningJob) {}

  get all(): Candidate[] {
    return [...this.byId.values()];
  }

  of({ id, shape, file, line }: Site): Candidate {
    return this.byId.get(id) ?? { id, shape, file, line, stage: 'sites' };
  }

  /** The sites that have come this far, and are still in. */
  at(stage: Candidate['stage'], sites: Site[]): Site[] {
    return sites.filter((site) => this.of(site).stage === stage && !this.of(site).dropped);
  }

  update(sites: Site[], change: (site: Site) => Partial<Candidate>): void {
    const candidates = sites.map((site) => ({ ...this.of(site), ...change(site) }));
    for (const candidate of candidates) this.byId.set(candidate.id, candidate);
    if (candidates.length) this.job.emit({ type: 'candidates', candidates });
  }

  /** Takes over what earlier walks of the same sites found out. Answers with how many they had screened. */
  async resume(sites: Site[], keys: Keys): Promise<number> {
    const { store, id } = this.job;
    const earlier = await store.db.query<{ job: string; isSame: number }>(
      `SELECT job, event ->> '$.keys.cases' = ?2 AS isSame FROM jobs JOIN events ON job = jobs.id AND type = 'walk_planned'
       WHERE kind = 'walk' AND job != ?3 AND event ->> '$.keys.sites' = ?1 ORDER BY isSame, jobs.rowid`,
      ...[keys.sites, keys.cases, id],
    );
    const known = new Map<string, Candidate>();
    for (const { job, isSame } of earlier) {
      for (const entry of await readEntries(store, job)) {
        for (const each of entry.type === 'candidates' ? entry.candidates : []) {
          const isKept = isSame && (!each.dir || existsSync(each.dir));
          const { id, shape, file, line, covered } = each;
          if (hasReached(each, 'survived'))
            known.set(
              id,
              isKept && (each.dropped || each.dir)
                ? each
                : { id, shape, file, line, covered, stage: 'survived' },
            );
          else if (each.dropped === 'caught' || (isSame && each.dropped === 'no_witness'))
            known.set(id, each);
        }
      }
    }
    const resumed = sites.filter((site) => known.has(site.id));
    this.update(resumed, (site) => known.get(site.id) ?? {});
    return resumed.length;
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
