import { Option } from 'commander';
import { exportCase, type Exported } from '../lab/share/export.ts';
import { command, inLab } from './command.ts';
import { shown } from './output.ts';

export const exportedText = ({ dir, signer, warnings }: Exported): string =>
  [
    ...warnings.map((warning) => `warning: ${warning}`),
    `Exported to ${shown(dir)}, signed by ${signer}.`,
    'Give agent.tar.gz, and nothing else, to the agent.',
  ].join('\n');

export const export_ = command('export', 'write the agent bundle, the grader bundle and a signed certificate')
  .argument('<case>', 'a folder or a name')
  .requiredOption('--out <dir>', 'the folder to write')
  .addOption(new Option('--format <format>', 'the layout').choices(['bugwalk']).default('bugwalk'))
  .option('--accept-match', 'export although a search found words of the report on the web')
  .action(
    inLab(
      async ({ lab }, reference: string, { out, acceptMatch }: { out: string; acceptMatch?: boolean }) => {
        const exported = await exportCase(lab, reference, out, { acceptMatch });
        return { json: exported, text: exportedText(exported) };
      },
    ),
  );
