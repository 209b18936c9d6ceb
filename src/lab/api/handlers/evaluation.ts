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
  type EvaluateOptions,
} from '../../assessment/index.ts';
import type { Lab } from '../../core/index.ts';
import { findCase } from '../../source/index.ts';
import { readAndSaveEvaluation } from '../operations/evaluations.ts';
import { startInBackground } from './start.ts';

/** Returns the evaluation's id as soon as the evaluation can be read. */
const startEvaluationJob = (run: (options: EvaluateOptions) => Promise<Evaluation>) =>
  startInBackground((onKept) => run({ onKept }).then(({ id }) => onKept(id)));

export const evaluationCalls = (lab: Lab) =>
  ({
    listEvaluations: () => listEvaluations(lab),
    readEvaluation: (id) => readEvaluation(lab, id),
    startEvaluation: (settings) => startEvaluationJob((options) => evaluate(lab, settings, options)),
    resumeEvaluation: ({ id, budgetUsd }) =>
      startEvaluationJob((options) => resumeEvaluation(lab, id, budgetUsd, options)),
    regradeEvaluation: ({ id, cases }) =>
      startEvaluationJob((options) => regradeEvaluation(lab, id, cases, options)),
    probeFromAttempt: ({ id, attempt, kind }) => probeFrom(lab, id, attempt, { kind }),
    saveEvaluation: async ({ id, out }) => void (await readAndSaveEvaluation(lab, id, out)),

    async startFix({ case: reference, ...options }) {
      const stem = join(lab.dir, 'fixes', (await findCase(lab, reference)).name);
      return startInBackground((onStart) => runFixPipeline(lab, reference, { ...options, stem, onStart }));
    },
  }) satisfies Partial<LabCalls>;
