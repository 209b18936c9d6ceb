import { join } from 'node:path';
import { captureCaseEdit, InputError, newCase } from '../lab/api/index.ts';
import { capturedText } from './capture.ts';
import { command, inLab } from './command.ts';
import { askInTerminal, canAsk, displayPath } from './output.ts';

export const newCommand = command(
  'new',
  'start a case, with a scratch copy of the app in which to make the bug',
)
  .argument('<host>', 'a name or a folder')
  .argument('[dir]', 'the folder for the case')
  .option('--out <dir>', 'the same as [dir]')
  .action(
    inLab(
      async (
        { lab, progress },
        host: string,
        folder: string | undefined,
        options: { out?: string; json?: boolean },
      ) => {
        if (folder && options.out) throw new InputError('Give the folder once: as [dir] or with --out.');
        const made = await newCase(lab, host, folder ?? options.out);
        const dir = displayPath(made.dir);
        const edit = `Made ${dir}. Make the bug by editing the app in ${displayPath(made.scratch)}.`;
        const then = [
          `Fill in ${displayPath(join(made.dir, 'case.yaml'))}, report.md and checks/, and try it:  bugwalk qualify ${dir} --quick`,
          `For each probe, edit the scratch tree again:  bugwalk capture ${dir} --as partial|stub|alternative`,
        ];
        const later = [`Write your edit as bug.patch:  bugwalk capture ${dir}`, ...then];
        if (options.json || !canAsk()) return { json: made, text: [edit, ...later].join('\n') };

        progress.say(edit);
        while (
          (await askInTerminal('Press Enter to capture your edit, or Ctrl-C to do that later.')) !== undefined
        ) {
          try {
            const captured = await captureCaseEdit(lab, made.dir, 'bug');
            return { json: made, text: [capturedText(captured), ...then].join('\n') };
          } catch (error) {
            if (!(error instanceof InputError)) throw error;
            progress.say(error.message);
          }
        }
        return { json: made, text: `\n${later.join('\n')}` };
      },
    ),
  );
