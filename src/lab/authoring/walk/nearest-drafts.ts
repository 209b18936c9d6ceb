// Drafts cases at the sites nearest to a text, one at a time, for a caller that qualifies them itself.
import { ProbeKind } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { Tree } from '../../core/index.ts';
import { mutantCopies, switched, type Bench, type WithMutantCopy } from '../../engine/index.ts';
import { loadShapes, searchSites, shapesFolder, sitesNearestTo } from '../../source/index.ts';
import { Candidates } from './candidates.ts';
import { draftCase } from './draft.ts';
import { Dropped } from './dropped.ts';
import { plantableSites, survey } from './survey.ts';
import { findWitnesses, WITNESS_COUNT } from './witness.ts';

const MAX_SITES = 16;
const SEED = '1';

export interface NearestDraftOptions {
  /** The host, as the drafted case files name it. */
  host: string;
  /** The ids of sites that need no draft. */
  skippedSites: readonly string[];
  /** Returns the name under which a copy appears in the journal. */
  nameCopy: (id: string) => string;
}

export interface NearestDraft {
  siteId: string;
  buggy: Tree;
  /** The files of the case's folder. */
  files: Tree;
  probes: { id: string; kind: ProbeKind; tree: Tree }[];
}

/** Returns how many sites are near the text, and their drafts. No copy runs until a draft is asked for. */
export async function draftsNearestTo(
  bench: Bench & { baseline: Baseline },
  text: string,
  options: NearestDraftOptions,
): Promise<{ siteCount: number; drafts: AsyncIterable<NearestDraft> }> {
  const { job, host } = bench;
  const shapes = await loadShapes([shapesFolder(job.store.dir)]);
  const all = await searchSites(job, host.tree, (path) => host.scope.isSource(path), shapes);
  const near = sitesNearestTo(text, host.tree, all).slice(0, 2 * MAX_SITES);
  const sites = (await plantableSites(job, host, near)).slice(0, MAX_SITES);

  async function* draftEach(): AsyncGenerator<NearestDraft> {
    if (!sites.length) return;
    const openMutantCopy = mutantCopies(bench, switched(host.tree, sites));
    const withMutantCopy: WithMutantCopy = (id, work) => openMutantCopy(options.nameCopy(id), work);
    const candidates = new Candidates(job);
    const explored = await survey({ bench, withMutantCopy, sites, candidates, seed: SEED, jobs: 1 });

    for (const site of candidates.at('survived', sites)) {
      if (options.skippedSites.includes(site.id)) continue;
      const drafted = await withMutantCopy('search', async (copy) => {
        const finding = await findWitnesses(copy, site, sites.indexOf(site), explored, SEED);
        if (finding.witnesses.length < WITNESS_COUNT.min) return undefined;
        return draftCase(copy, [finding], { bench, explored, shapes, host: options.host });
      }).catch((error: unknown) => {
        if (!(error instanceof Dropped)) throw error;
        return undefined;
      });
      if (!drafted) continue;
      const probes = ProbeKind.options.flatMap((kind) => {
        const id = `${kind}-lab` as const;
        const tree = drafted.probes[id];
        return tree ? [{ id, kind, tree }] : [];
      });
      yield { siteId: site.id, buggy: drafted.buggy, files: drafted.files, probes };
    }
  }
  return { siteCount: sites.length, drafts: draftEach() };
}
