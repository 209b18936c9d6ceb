// A lane whose bug, checks and probes come from a walk of the sites nearest to the spec.
import { copyName, LaneEnded } from '../../agents/index.ts';
import { changedPaths, filterTree, plural } from '../../core/index.ts';
import { draftsNearestTo } from '../walk/index.ts';
import { specWords } from './brief.ts';
import type { Lane, LaneContext, Probe, ProbeWriter, SubmitTry } from './lane.ts';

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
    const submitted = (await checkpoints.load<WalkLaneProgress>(PROGRESS))?.submitted ?? [];
    const { siteCount, drafts } = await draftsNearestTo(bench, specWords(spec), {
      host: spec.host,
      skippedSites: submitted,
      nameCopy: (id) => copyName(this.context, id),
    });
    if (!siteCount) throw new LaneEnded('gave_up', "No shape fits the source near the spec's words.");

    for await (const { siteId, buggy, files, probes } of drafts) {
      submitted.push(siteId);
      await checkpoints.save(PROGRESS, {
        submitted,
        probes: probes.map((probe) => ({ ...probe, about: 'Made by the lab.' })),
      });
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
      `The walk has tried the ${plural(siteCount, 'site')} nearest to the spec.`,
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
