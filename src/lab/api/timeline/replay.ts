import { copyFor } from '../../../contract/sides.ts';
import type { TimelineReplay } from '../../../contract/timeline.ts';
import { Qualification } from '../../../contract/verdict.ts';
import { InputError, runJob, type Lab } from '../../core/index.ts';
import { chooseSandbox, requireBrowser, type ObservedCopy, type RunOptions } from '../../engine/index.ts';
import { prove, readProof } from '../../proof/index.ts';
import { caseOf, HOST_FILE, hostOf } from '../../source/index.ts';
import { readOutline } from './outline.ts';
import { linkReplay } from './replays.ts';
import { readRun } from './runs.ts';
import { readSnapshot } from './snapshot.ts';

/** Runs the case as a job saw it, on fresh copies. The result does not affect the case's verdict or its export. */
export async function replayJob(lab: Lab, id: string, options: RunOptions = {}): Promise<TimelineReplay> {
  const snapshot = await readSnapshot(lab, id);
  if (!snapshot) throw new InputError('This job kept no snapshot of a case, so it cannot be replayed.');
  const { blobs, dir, proof } = snapshot;
  const sandbox = await chooseSandbox(options.sandbox, snapshot);
  const kase = caseOf(await lab.blobs.getTree(blobs.case), dir);
  const host = hostOf(await lab.blobs.getTree(blobs.tree), await lab.blobs.get(blobs.hostFile), HOST_FILE);
  const baseline = proof ? (await readProof(lab, proof)).baseline : undefined;

  return runJob(lab, { kind: 'replay', subject: dir }, { ...options, onStart: undefined }, async (job) => {
    // Link the two jobs before `onStart`, so that a screen which opens the replay finds the recorded job.
    await linkReplay(lab, job.id, snapshot.job);
    options.onStart?.(job.id);
    const { result, ran = [] } = await prove(job, host, kase, {
      profile: 'quick',
      trace: true,
      sandbox,
      baseline,
      onTrees: (_, bench) => baseline && requireBrowser(bench, baseline),
    });
    return { ...result, ...(await compareWithRecorded(lab, snapshot.job, result, ran)) };
  });
}

async function compareWithRecorded(lab: Lab, id: string, { verdict }: Qualification, ran: ObservedCopy[]) {
  const { job, tracks } = await readOutline(lab, id);
  const recorded = Qualification.safeParse(job.result).data?.verdict ?? null;
  const different: TimelineReplay['different'] = [];
  let count = 0;
  for (const { spec, rounds } of ran) {
    const copy = copyFor(tracks, spec.state)?.id;
    if (copy === undefined) continue;
    for (const { id: check, outcome } of rounds.flat()) {
      const before = await readRun(lab, { job: id, copy, check, round: 1 });
      if (before) count++;
      if (before && before.outcome !== outcome) different.push({ copy: spec.id, check });
    }
  }
  return { recorded, matches: verdict === recorded, compared: count, different };
}
