import { existsSync } from 'node:fs';
import { funnelOf, hasReached } from '../../../contract/funnel.ts';
import type { Candidate, Walk } from '../../../contract/walk.ts';
import { keyOf, readEntries, type RunningJob } from '../../core/index.ts';
import type { Site } from '../../source/index.ts';

/** Neither depends on the list of sites, which a harvest, an edited shape or an upgrade changes. */
export interface CandidateKeys {
  sites: string;
  cases: string;
}

const changeOf = ({ file, start, end, wrong }: Site) => keyOf(file, start, end, wrong).slice(0, 16);

/** Where each site stands. Every change goes into the journal, from which a later walk goes on. */
export class Candidates {
  private readonly byId = new Map<string, Candidate>();

  constructor(private readonly job: RunningJob) {}

  get all(): Candidate[] {
    return [...this.byId.values()];
  }

  of(site: Site): Candidate {
    const { id, shape, file, line } = site;
    return this.byId.get(id) ?? { id, shape, file, line, change: changeOf(site), stage: 'sites' };
  }

  /** The sites that have come this far, and are still in. */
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

  /** Takes over what earlier walks found out about these sites. Answers with how many they had screened. */
  async resume(sites: Site[], keys: CandidateKeys): Promise<number> {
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

  /** Takes over the cases that earlier walks made in this folder, whatever shapes there are now. */
  async resumeCases(
    { host, seed, out, bugs }: { host: string; seed: string; out: string; bugs: number },
    isChosen: (file: string) => boolean,
  ): Promise<void> {
    const { store } = this.job;
    const earlier = await store.db.query<{ job: string }>(
      `SELECT job FROM jobs JOIN events ON job = jobs.id AND type = 'walk_planned'
       WHERE kind = 'walk' AND event ->> 'host' = ? AND event ->> 'seed' = ? AND event ->> 'out' = ? ORDER BY jobs.rowid`,
      ...[host, seed, out],
    );
    const byFolder = new Map<string, Map<string, Candidate>>();
    for (const { job } of earlier)
      for (const entry of await readEntries(store, job))
        for (const each of entry.type === 'candidates' ? entry.candidates : [])
          if (each.dir)
            byFolder.set(
              each.dir,
              (byFolder.get(each.dir) ?? new Map<string, Candidate>()).set(each.id, each),
            );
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
