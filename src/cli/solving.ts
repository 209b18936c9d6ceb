// The options that `evaluate`, `evaluation` and `fix` share.
import { InvalidArgumentError, type Command } from 'commander';
import { FixStage, type StageModels } from '../contract/fix.ts';
import { minutes, wholeNumber } from './command.ts';

function parseStageModel(text: string, earlier: StageModels = {}): StageModels {
  const [, name, model] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  const known = FixStage.safeParse(name);
  if (known.success) return { ...earlier, [known.data]: model };
  throw new InvalidArgumentError(
    `Give <stage>=<model>, with one of these stages: ${FixStage.options.join(', ')}.`,
  );
}

/** Adds `--stage`, `--steps` and `--minutes`. `scope` names what each limit applies to, for the help text. */
export const withSolverOptions = (command: Command, scope: string): Command =>
  command
    .option(
      '--stage <stage=model...>',
      'another model for a stage of the fix pipeline, such as review=big',
      parseStageModel,
    )
    .option('--steps <n>', `calls to a model in ${scope}`, wholeNumber(1, 10_000), 100)
    .option('--minutes <n>', `how long ${scope} may take`, minutes, 30);

export const PARALLEL_OPTION = [
  '--parallel <n>',
  'attempts at a time (default: one a core, and 4 at most)',
  wholeNumber(1, 64),
] as const;

export const OUT_OPTION = [
  '--out <dir>',
  'write the tables as CSV and JSON, with each patch and transcript',
] as const;
