// Has a model say which of an app's passages states the behaviour that a bug changes.
import pLimit from 'p-limit';
import { z } from 'zod';
import type { ModelBudget } from '../../../../contract/evidence.ts';
import { askFor, createPayer, type Model } from '../../../agents/index.ts';
import {
  bugContributionKey,
  contribute,
  MachineError,
  runJob,
  treeId,
  type Lab,
  type Tree,
} from '../../../core/index.ts';
import type { Bench } from '../../../engine/index.ts';
import type { PassageReader } from './intent.ts';

/** Returns the reader for one bug. `symptom` says what clean and buggy code answer. */
export type ReaderFor = (buggy: Tree, symptom: string) => PassageReader;

const Answer = z.object({
  reason: z.string(),
  passage: z.int().min(0).describe("The passage's number, or 0 if none states the expected behavior."),
});

/** Each question is a job of its own, so that a case's certificate counts only its own cost. They share one budget. */
export function modelReader(
  lab: Lab,
  { job: walk, host }: Bench,
  model: Model,
  budget: ModelBudget,
): ReaderFor {
  const oneAtATime = pLimit(1);
  const earlierJobs: string[] = [];
  return (buggy, symptom) => (passages) =>
    oneAtATime(() =>
      runJob(lab, { kind: 'intent', subject: host.file.name }, { signal: walk.signal }, async (job) => {
        const payer = createPayer({ ...job, resumedJobs: [...earlierJobs] }, budget);
        earlierJobs.push(job.id);
        const contribution = { job: job.id, role: 'intent reader', modelId: model.id } as const;
        await contribute(lab, bugContributionKey(host.id, treeId(buggy)), contribution);
        const answer = await askFor(payer, model, {
          purpose: 'intent',
          data: {
            symptom,
            passages: passages.map(({ place, text }, at) => ({ number: at + 1, place, text })),
          },
          schema: Answer,
          check: ({ passage }) => (passage > passages.length ? [`There is no passage ${passage}.`] : []),
        });
        const passage = passages[answer.passage - 1];
        return { found: passage && { passage, model: model.name } };
      }),
    ).then(
      ({ found }) => found,
      (error: unknown) => {
        if (!(error instanceof MachineError)) throw error;
        walk.warn(
          `${model.name} could not look for a case's intent, which stays unconfirmed. ${error.message}`,
        );
        return undefined;
      },
    );
}
