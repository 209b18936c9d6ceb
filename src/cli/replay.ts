import { replay as replayCase } from '../lab/api/index.ts';
import { inLab, KEY_OPTION, sandboxCommand } from './command.ts';
import { VERDICT_EXIT, verdictText } from './output.ts';

export const replayCommand = sandboxCommand(
  'replay',
  'run an export or a case again on fresh copies, and compare it with the record',
)
  .argument('<export or case>', 'a folder or a name')
  .option(...KEY_OPTION)
  .action(
    inLab(async ({ lab, run }, reference: string, { key }: { key?: string }) => {
      const result = await replayCase(lab, reference, { ...run, key });
      const { recorded, matches } = result;
      const comparison = recorded
        ? `This ${matches ? 'matches' : 'differs from'} the recorded verdict, ${recorded}.`
        : 'It has no recorded verdict.';
      return {
        json: result,
        text: `${verdictText(result)}\n${comparison}`,
        exitCode: VERDICT_EXIT[result.verdict],
      };
    }),
  );
