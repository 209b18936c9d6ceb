import { Command } from 'commander';
import {
  addHost,
  addHostWithModel,
  hostProblemText,
  InputError,
  isAboutPoorBaseline,
  listAddedHosts,
  pinHost,
  plural,
  type AddedHost,
  type AddedWithModel,
  type PinnedHost,
} from '../lab/api/index.ts';
import { command, inLab, sandboxCommand, withModelOptions, type ModelFlags } from './command.ts';
import { hostRemoveCommand } from './host-remove.ts';
import { askInTerminal, canAsk, displayPath, reasonLines, spentLines } from './output.ts';

interface AddFlags extends ModelFlags {
  name?: string;
  detect?: boolean;
  dryRun?: boolean;
}

const add = withModelOptions(
  sandboxCommand('add', "work out how to run an app, pin its tree and take its suite's baseline"),
  'to work on the host file where rules end',
)
  .argument('<dir>', "the app's folder, which is only read")
  .option('--name <name>', 'what to call it')
  .option('--detect', 'work out the host file anew, keeping a backup of the old one')
  .option('--dry-run', 'write and print the host file, and run nothing')
  .action(
    inLab(async ({ lab, run }, dir: string, { name, detect, dryRun, model, budget }: AddFlags) => {
      const options = { name, detect, ask: canAsk() ? askInTerminal : undefined };
      if (dryRun && model)
        throw new InputError('--dry-run runs nothing, and so calls no model. Give only one of the two.');
      if (dryRun) return dryRunResult(await pinHost(lab, dir, { ...options, dryRun }), dir);
      const added: AddedWithModel = model
        ? await addHostWithModel(lab, dir, { ...run, ...options, model, budgetUsd: budget })
        : await addHost(lab, dir, { ...run, ...options });
      const lines = [...addedLines(added), ...(added.spent ? spentLines(added.spent) : [])];
      return { json: added, text: lines.join('\n'), exitCode: added.reasons.length ? 3 : 0 };
    }),
  );

function dryRunResult({ name, file, host, notes, warnings, problem }: PinnedHost, dir: string) {
  if (!host) throw new InputError(problem && hostProblemText(problem));
  const remarks = [
    ...warnings,
    ...notes,
    `Nothing was run. This file is ${displayPath(file)}.`,
    `Next: bugwalk host add ${displayPath(dir)}`,
  ];
  const text = [host.text, ...remarks.map((remark) => `# ${remark.replaceAll('\n', ' ')}`)].join('\n');
  return { json: { name, file, text: host.text, notes, warnings }, text };
}

function addedLines({ name, file, baseline, setAside, changes, reasons, warnings }: AddedHost): string[] {
  const changed = changes.length
    ? ['Changed after trying it:', ...changes.map((change) => `  ${change}`)]
    : [];
  if (reasons.length) {
    return [
      `${name} has no baseline.`,
      ...changed,
      ...reasonLines(reasons),
      `Its host file is ${displayPath(file)}. Run \`bugwalk host add\` again once that is mended.`,
    ];
  }
  return [
    ...warnings.filter(isAboutPoorBaseline),
    `Added ${name}: ${plural(baseline.passed, 'test passes', 'tests pass')}, ${baseline.setAside} set aside.`,
    ...setAside.slice(0, 20).map(({ test, why }) => `  ${why}: ${test}`),
    `Its host file is ${displayPath(file)}.`,
    ...changed,
    `Next: bugwalk walk ${displayPath(name)}, or bugwalk new ${displayPath(name)}`,
  ];
}

const list = command('list', 'list the added hosts').action(
  inLab(async ({ lab }) => {
    const hosts = await listAddedHosts(lab);
    const text = hosts.map(({ name, dir }) => `${name.padEnd(20)} ${dir}`).join('\n');
    return {
      json: { hosts },
      text:
        text ||
        'No host has been added. The bundled one is task-report; add yours with `bugwalk host add <dir>`.',
    };
  }),
);

export const hostCommand = new Command('host')
  .description('add, list and remove the apps that cases are planted in')
  .addCommand(add)
  .addCommand(list)
  .addCommand(hostRemoveCommand);
