import { qualify as qualifyCase } from '../lab/api/index.ts';
import { inLab, sandboxCommand } from './command.ts';
import { VERDICT_EXIT, verdictText } from './output.ts';

export const qualifyCommand = sandboxCommand(
  'qualify',
  'prove a case on clean, buggy and fixed copies, and on its probes',
)
  .argument('<case>', 'a folder or a name')
  .option('--quick', 'one clean, buggy and fixed copy, for drafts; allows no export')
  .option('--cold', 'the published way: one copy at a time, with nothing kept warm')
  .action(
    inLab(async ({ lab, run }, reference: string, { quick, cold }: { quick?: boolean; cold?: boolean }) => {
      const result = await qualifyCase(lab, reference, { ...run, quick, cold });
      return { json: result, text: verdictText(result), exitCode: VERDICT_EXIT[result.verdict] };
    }),
  );
