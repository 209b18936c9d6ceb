import { walk as runWalk, type WalkOptions } from '../lab/walk/walk.ts';
import { inLab, runningCommand, wholeNumber } from './command.ts';
import { walkText } from './walk-text.ts';

export const walk = runningCommand('walk', 'make qualified cases from an app, with no model')
  .argument('<host>', 'a folder or a name')
  .option(
    '--count <n>',
    "how many cases to make; 0 only lists the suite's blind spots",
    wholeNumber(0, 10_000),
    5,
  )
  .option('--out <dir>', 'the folder for the cases', 'walked')
  .option('--seed <seed>', 'the same seed gives the same cases', '1')
  .option('--only <glob...>', 'plant only in these files')
  .option('--traffic <file...>', 'more requests: HAR, curl lines or OpenAPI')
  .option('--stryker <file>', "more candidates: Stryker's JSON report")
  .option('--combine', 'join two bugs in different files into each case')
  .action(
    inLab(async ({ lab, run }, host: string, options: WalkOptions) => {
      const result = await runWalk(lab, host, { ...options, ...run });
      const isStopped = result.outcome === 'cancelled' || result.outcome === 'interrupted';
      return { json: result, text: walkText(result), exitCode: isStopped ? 3 : 0 };
    }),
  );
