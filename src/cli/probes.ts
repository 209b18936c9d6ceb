import { makeProbes } from '../lab/api/index.ts';
import { inLab, sandboxCommand } from './command.ts';
import { displayPath, reasonLines } from './output.ts';

export const probesCommand = sandboxCommand(
  'probes',
  'make the stub, partial and alternative fixes that a case lacks',
)
  .argument('<case>', 'a folder or a name')
  .action(
    inLab(async ({ lab, run }, reference: string) => {
      const made = await makeProbes(lab, reference, run);
      const lines = [...made.files.map((file) => `Wrote ${displayPath(file)}`), ...reasonLines(made.reasons)];
      return {
        json: made,
        text: lines.join('\n') || 'The case has all three.',
        exitCode: made.reasons.length ? 3 : 0,
      };
    }),
  );
