// A lane whose bug, checks and probes come from a walk of the sites nearest to the spec.
import { ProbeKind } from '../../../contract/case.ts';
import { copyName, LaneEnded } from '../../agents/index.ts';
import { changedPaths, filterTree, plural } from '../../core/index.ts';
import { mutantCopies, switched, type WithMutantCopy } from '../../engine/index.ts';
import { loadShapes, searchSites, shapesFolder, sitesNearestTo } from '../../source/index.ts';
import {
  Candidates,
  draftCase,
  Dropped,
  findWitnesses,
  plantableSites,
  survey,
  WITNESS_COUNT,
  type DraftedCase,
} from '../walk/index.ts';
import { specWords } from './brief.ts';
import type { Lane, LaneContext, Probe, ProbeWriter, SubmitTry } from './lane.ts';

const MAX_SITES = 16;
const SEED = '1';

const PROGRESS = 'walk';

/** The lane's checkpoint: the ids of the sites that it has submitted, and the probes for the newest one. */
interface WalkLaneProgress {
  submitted: string[];
  probes: Probe[];
}

export class WalkLane implements Lane {
  /** The lane borrows a referee, because only a model can tell whether a symptom is the one that the spec asks for. */
  constructor(
    private readonly context: LaneContext,
    private readonly refereeLane: Pick<Lane, 'referee'>,
  ) {}

  async author(submit: SubmitTry): Promise<void> {
    const { bench, spec, checkpoints } = this.context;
    const { job, host } = bench;
    const shapes = await loadShapes([shapesFolder(job.store.dir)]);
    const all = await searchSites(job, host.tree, (path) => host.scope.isSource(path), shapes);
    const near = sitesNearestTo(specWords(spec), host.tree, all).slice(0, 2 * MAX_SITES);
    const sites = (await plantableSites(job, host, near)).slice(0, MAX_SITES);
    if (!sites.length) throw new LaneEnded('gave_up', "No shape fits the source near the spec's words.");

    const openMutantCopy = mutantCopies(bench, switched(host.tree, sites));
    const withMutantCopy: WithMutantCopy = (id, work) => openMutantCopy(copyName(this.context, id), work);
    const candidates = new Candidates(job);
    const explored = await survey({ bench, withMutantCopy, sites, candidates, seed: SEED, jobs: 1 });

    const submitted = (await checkpoints.load<WalkLaneProgress>(PROGRESS))?.submitted ?? [];
    for (const site of candidates.at('survived', sites)) {
      if (submitted.includes(site.id)) continue;
      const drafted = await withMutantCopy('search', async (copy) => {
        const finding = await findWitnesses(copy, site, sites.indexOf(site), explored, SEED);
        if (finding.witnesses.length < WITNESS_COUNT.min) return undefined;
        return draftCase(copy, [finding], { bench, explored, shapes, host: spec.host });
      }).catch((error: unknown) => {
        if (!(error instanceof Dropped)) throw error;
        return undefined;
      });
      if (!drafted) continue;
      const { buggy, files } = drafted;
      submitted.push(site.id);
      await checkpoints.save(PROGRESS, { submitted, probes: draftedProbes(drafted) });
      const patch = await job.store.blobs.put(files.get('bug.patch')?.bytes ?? '');
      job.emit({ type: 'edit', lane: this.context.name, patch });
      const { isOver } = await submit({
        edit: { tree: buggy, changed: changedPaths(host.tree, buggy), ignored: [], refused: [] },
        caseFiles: filterTree(files, (path) => !path.endsWith('.patch')),
      });
      if (isOver) return;
    }
    throw new LaneEnded(
      'gave_up',
      `The walk has tried the ${plural(sites.length, 'site')} nearest to the spec.`,
    );
  }

  referee(question: string): ReturnType<Lane['referee']> {
    return this.refereeLane.referee(question);
  }

  probeWriter(): ProbeWriter {
    return {
      write: async () => (await this.context.checkpoints.load<WalkLaneProgress>(PROGRESS))?.probes ?? [],
      close: () => Promise.resolve(),
    };
  }
}

const draftedProbes = ({ probes }: DraftedCase): Probe[] =>
  ProbeKind.options.flatMap((kind) => {
    const tree = probes[`${kind}-lab`];
    return tree ? [{ id: `${kind}-lab`, kind, tree, about: 'Made by the lab.' }] : [];
  });
