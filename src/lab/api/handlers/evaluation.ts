import { join } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import type { Evaluation } from '../../../contract/evaluation.ts';
import {
  evaluate,
  listEvaluations,
  probeFrom,
  readEvaluation,
  regradeEvaluation,
  resumeEvaluation,
  runFixPipeline,
  writeEvaluation,
  type EvaluateOptions,
} from '../../assessment/index.ts';
import { freeName, withGivenFolder, type Lab } from '../../core/index.ts';
import { findCase } from '../../source/index.ts';
import { started } from './jobs.ts';

/** Answers with the evaluation's id as soon as it can be read. */
const kept = (run: (options: EvaluateOptions) => Promise<Evaluation>) =>
  started((onKept) => run({ onKept }).then(({ id }) => onKept(id)));

export const evaluationCalls = (lab: Lab) =>
  ({
    listEvaluations: () => listEvaluations(lab),
    readEvaluation: (id) => readEvaluation(lab, id),
    startEvaluation: (settings) => kept((options) => evaluate(lab, settings, options)),
    resumeEvaluation: ({ id, budgetUsd }) => kept((options) => resumeEvaluation(lab, id, budgetUsd, options)),
    regradeEvaluation: ({ id, cases }) => kept((options) => regradeEvaluation(lab, id, cases, options)),
    probeFromAttempt: ({ id, attempt, kind }) => probeFrom(lab, id, attempt, { kind }),
    saveEvaluation: async ({ id, out }) =>
      withGivenFolder(out, async (dir) => writeEvaluation(lab, await readEvaluation(lab, id), dir)),

    async startFix({ case: reference, ...options }) {
      const out = freeName(join(lab.dir, 'fixes', (await findCase(lab, reference)).name));
      return started((onStart) => runFixPipeline(lab, reference, { ...options, out, onStart }));
    },
  }) satisfies Partial<LabCalls>;
