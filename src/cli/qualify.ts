import { qualify as qualifyCase } from '../lab/api/index.ts';
import { inLab, sandboxCommand } from './command.ts';
import { VERDICT_EXIT, verdictText } from './output.ts';

type Flags = Partial<Record<'quick' | 'cold' | 'fullSuite', boolean>>;

export const qualifyCommand = sandboxCommand(
  'qualify',
  'prove a case on clean, buggy and fixed copies, and on its probes',
)
  .argument('<case>', 'a folder or a name')
  .option('--quick', 'one clean, buggy and fixed copy, for drafts; allows no export')
  .option('--full-suite', 'the whole suite on every copy, as with --cold, but with caches')
  .option('--cold', 'the published way: one copy at a time, with nothing kept warm')
  .action(
    inLab(async ({ lab, run }, reference: string, { quick, cold, fullSuite }: Flags) => {
      const result = await qualifyCase(lab, reference, { ...run, quick, cold, fullSuite });
      return { json: result, text: verdictText(result), exitCode: VERDICT_EXIT[result.verdict] };
    }),
  );
