import { writeSite } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { displayPath } from './output.ts';

export const siteCommand = command('site', 'write a static site of results, which opens from a file')
  .argument('[cases...]', 'folders or names (default: every case with a recorded qualification)')
  .requiredOption('--out <dir>', 'the folder to write')
  .option('--reveal', 'show each bug, its fix and its checks')
  .action(
    inLab(async ({ lab }, cases: string[], { out, reveal = false }: { out: string; reveal?: boolean }) => {
      const written = await writeSite(lab, { cases, out, reveal });
      const lines = [
        ...written.warnings.map((warning) => `warning: ${warning}`),
        `Wrote ${written.cases} ${written.cases === 1 ? 'case' : 'cases'}. Open ${displayPath(written.index)}.`,
        reveal
          ? 'It shows each bug, its fix and its checks: keep it from the agents that you test.'
          : 'It leaves out the bugs, the fixes and the checks. --reveal shows them.',
      ];
      return { json: written, text: lines.join('\n') };
    }),
  );
