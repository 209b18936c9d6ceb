import { Command } from 'commander';
import { plural } from '../lab/base/text.ts';
import { addHost } from '../lab/baseline/add-host.ts';
import { listHosts } from '../lab/host/registry.ts';
import { command, inLab, runningCommand } from './command.ts';
import { ask, canAsk, reasonLines, shown } from './output.ts';

const add = runningCommand('add', "work out how to run an app, pin its tree and take its suite's baseline")
  .argument('<dir>', "the app's folder, which is only read")
  .option('--name <name>', 'what to call it')
  .option('--detect', 'work out the host file anew, keeping a backup of the old one')
  .action(
    inLab(async ({ lab, run }, dir: string, { name, detect }: { name?: string; detect?: boolean }) => {
      const added = await addHost(lab, dir, { ...run, name, detect, ask: canAsk() ? ask : undefined });
      const { passed, setAside } = added.baseline;
      const lines = added.reasons.length
        ? [
            `${added.name} has no baseline.`,
            ...reasonLines(added.reasons),
            `Its host file is ${shown(added.file)}. Run \`bugwalk host add\` again once that is mended.`,
          ]
        : [
            `Added ${added.name}: ${plural(passed, 'test passes', 'tests pass')}, ${setAside} set aside.`,
            ...added.setAside.slice(0, 20).map(({ test, why }) => `  ${why}: ${test}`),
            `Its host file is ${shown(added.file)}.`,
            `Next: bugwalk new ${shown(added.name)}`,
          ];
      return { json: added, text: lines.join('\n'), exitCode: added.reasons.length ? 3 : 0 };
    }),
  );

const list = command('list', 'list the added hosts').action(
  inLab(async ({ lab }) => {
    const hosts = (await listHosts(lab)).map(({ name, dir, file }) => ({
      name,
      dir,
      file: file ?? `${dir}/bugwalk.yaml`,
    }));
    const text = hosts.map(({ name, dir }) => `${name.padEnd(20)} ${dir}`).join('\n');
    return {
      json: { hosts },
      text:
        text ||
        'No host has been added. The bundled one is task-report; add yours with `bugwalk host add <dir>`.',
    };
  }),
);

export const host = new Command('host')
  .description('add and list the apps that cases are planted in')
  .addCommand(add)
  .addCommand(list);
