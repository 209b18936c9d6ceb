import { removalLines } from '../contract/host-removal.ts';
import { removeHost } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { displayPath } from './output.ts';

export const hostRemoveCommand = command(
  'remove',
  "forget an added host; the app's folder and all cases stay",
)
  .argument('<name>', 'its name, or its folder')
  .action(
    inLab(async ({ lab }, name: string) => {
      const removed = await removeHost(lab, name);
      return { json: removed, text: removalLines(removed, displayPath).join('\n') };
    }),
  );
