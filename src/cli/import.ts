import { importExport } from '../lab/api/index.ts';
import { command, inLab, KEY_OPTION } from './command.ts';

export const importCommand = command(
  'import',
  'verify an export and add its case to the workspace, running none of it',
)
  .argument('<export>', 'the folder that `export` wrote')
  .option(...KEY_OPTION)
  .action(
    inLab(async ({ lab }, dir: string, { key }: { key?: string }) => {
      const imported = await importExport(lab, dir, key);
      const lines = [
        `Imported "${imported.title}" as ${imported.name}, signed by ${imported.signer}.`,
        `It is someone else's code, so it runs in Docker, or locally with --sandbox local:  bugwalk replay ${imported.name}`,
      ];
      return { json: imported, text: lines.join('\n') };
    }),
  );
