import { EvaluationSettings } from '../contract/evaluation.ts';
import type { StageModels } from '../contract/fix.ts';
import { evaluateAndSave } from '../lab/api/index.ts';
import { dollars, inLab, KEY_OPTION, sandboxCommand, wholeNumber } from './command.ts';
import { evaluationResult } from './evaluation-text.ts';
import { OUT_OPTION, PARALLEL_OPTION, withSolverOptions } from './solving.ts';

interface Options {
  model?: string[];
  stage?: StageModels;
  budget?: number;
  attemptBudget?: number;
  parallel?: number;
  out?: string;
}

export const evaluateCommand = withSolverOptions(
  sandboxCommand('evaluate', 'measure how well agents solve cases')
    .argument('<cases...>', 'qualified cases, exports, or folders of either')
    .option('--model <name...>', 'a model of settings.yaml, pipeline:model or agent:model')
    .option('--predictions <file...>', "grade patches in SWE-bench's form")
    .option('--harbor <dir...>', "grade the trials of a Harbor job's folder")
    .option('--attempts <k>', 'attempts of each model on each case', wholeNumber(1, 1000), 1)
    .option('--budget <usd>', 'the most that the whole evaluation may cost', dollars)
    .option('--attempt-budget <usd>', 'the most that one attempt may cost', dollars),
  'one attempt',
)
  .option(...PARALLEL_OPTION)
  .option(...KEY_OPTION)
  .option('--fresh', 'start anew, although the same evaluation is unfinished')
  .option(...OUT_OPTION)
  .action(
    inLab(async ({ lab, run }, cases: string[], options: Options) => {
      const { model, stage, budget, attemptBudget, parallel, out, ...rest } = options;
      const settings = EvaluationSettings.parse({
        ...{ ...rest, cases, models: model, stages: stage },
        ...{ budgetUsd: budget, attemptBudgetUsd: attemptBudget },
      });
      return evaluationResult(await evaluateAndSave(lab, settings, { ...run, parallel, out }));
    }),
  );
