import { HarnessSettings, type HarnessVerdict } from '../contract/harness.ts';
import { adviceOn, scoreHarnesses } from '../lab/api/index.ts';
import { command, inLab, wholeNumber } from './command.ts';
import { displayPath } from './output.ts';

interface Options {
  target?: string[];
  trialSeconds: number;
  out?: string;
}

const EXIT: Record<HarnessVerdict, number> = {
  'production-ready': 0,
  'needs-improvement': 1,
  broken: 1,
  undecided: 3,
};

export const harnessCommand = command('harness', "score a project's Jazzer.js and cargo-fuzz harnesses")
  .argument('<project>', "the project's folder")
  .option(
    '--target <name>',
    'score only this harness, by its name or file; may be repeated',
    (name: string, names: string[] = []) => [...names, name],
  )
  .option(
    '--trial-seconds <n>',
    'the length of each trial',
    wholeNumber(1, 3600),
    HarnessSettings.shape.trialSeconds.parse(undefined),
  )
  .option('--out <dir>', "the folder for the two result files (default: the project's)")
  .action(
    inLab(async ({ lab, run }, project: string, { target, trialSeconds, out }: Options) => {
      const result = await scoreHarnesses(lab, { project, targets: target, trialSeconds, out }, run);
      return {
        json: result,
        text: [
          ...result.harnesses.map(adviceOn),
          `Wrote ${result.files.map(displayPath).join(' and ')}`,
        ].join('\n\n'),
        exitCode: EXIT[result.verdict],
      };
    }),
  );
