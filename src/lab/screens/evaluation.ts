import { join } from 'node:path';
import type { LabCalls } from '../../contract/calls.ts';
import type { Evaluation } from '../../contract/evaluation.ts';
import { freeName } from '../base/out-folder.ts';
import { findCase } from '../case/library.ts';
import { evaluate, regrade, resume } from '../evaluate/evaluate.ts';
import { writeEvaluation } from '../evaluate/files.ts';
import { probeFrom } from '../evaluate/probe.ts';
import { listEvaluations, readEvaluation } from '../evaluate/results.ts';
import type { EvaluateOptions } from '../evaluate/run.ts';
import { fix } from '../fix/fix.ts';
import { withGivenFolder } from '../job/destination.ts';
import type { Lab } from '../job/job.ts';
import { started } from './jobs.ts';

/** Answers with the evaluation's id as soon as it can be read. */
const kept = (run: (options: EvaluateOptions) => Promise<Evaluation>) =>
  started((onKept) => run({ onKept }).then(({ id }) => onKept(id)));

export const evaluationCalls = (lab: Lab) =>
  ({
    listEvaluations: () => listEvaluations(lab),
    readEvaluation: (id) => readEvaluation(lab, id),
    startEvaluation: (settings) => kept((options) => evaluate(lab, settings, options)),
    resumeEvaluation: ({ id, budgetUsd }) => kept((options) => resume(lab, id, budgetUsd, options)),
    regradeEvaluation: ({ id, cases }) => kept((options) => regrade(lab, id, cases, options)),
    probeFromAttempt: ({ id, attempt, kind }) => probeFrom(lab, id, attempt, { kind }),
    saveEvaluation: async ({ id, out }) =>
      withGivenFolder(out, async (dir) => writeEvaluation(lab, await readEvaluation(lab, id), dir)),

    async startFix({ case: reference, ...options }) {
      const out = freeName(join(lab.dir, 'fixes', (await findCase(lab, reference)).name));
      return started((onStart) => fix(lab, reference, { ...options, out, onStart }));
    },
  }) satisfies Partial<LabCalls>;
