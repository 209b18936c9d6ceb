import type { FixRun, StageModels } from '../contract/fix.ts';
import { runFixPipeline as runFix } from '../lab/api/index.ts';
import { dollars, inLab, sandboxCommand } from './command.ts';
import { displayPath, spentLines } from './output.ts';
import { withSolverOptions } from './solving.ts';

interface Options {
  model: string;
  stage?: StageModels;
  budget: number;
  steps: number;
  minutes: number;
  out?: string;
  fresh?: boolean;
}

/** Outcomes that exit with 1: the pipeline refused the fix, or reached a limit that the user set. Any other failure exits with 3. */
const REFUSALS: FixRun['outcome'][] = [
  'manual_test',
  'blocked',
  'out_of_tries',
  'gave_up',
  'spend_cap',
  'step_cap',
  'time_cap',
];

export const fixCommand = withSolverOptions(
  sandboxCommand('fix', 'have models analyse, fix, test and review a bug, in Docker')
    .argument('<case>', 'a case or a reproduced bug: a folder or a name')
    .requiredOption('--model <name>', 'a model of settings.yaml')
    .requiredOption('--budget <usd>', 'the most that it may cost', dollars),
  'the pipeline',
)
  .option('--out <dir>', 'the folder for the patches and reports (default: one named after the case)')
  .option('--fresh', 'start anew, although the same fix is unfinished')
  .action(
    inLab(async ({ lab, run }, reference: string, { stage = {}, budget, ...rest }: Options) => {
      const result = await runFix(lab, reference, { ...rest, ...run, stages: stage, budgetUsd: budget });
      const { outcome, message, files, job } = result;
      return {
        json: result,
        text: [
          `${outcome}: ${message}`,
          ...files.map((file) => `  ${displayPath(file)}`),
          ...spentLines(result),
          `Read what each stage did:  bugwalk transcript ${job}`,
        ].join('\n'),
        exitCode: outcome === 'approved' ? 0 : REFUSALS.includes(outcome) ? 1 : 3,
      };
    }),
  );
