import { Option } from 'commander';
import { FORMATS, type Format } from '../contract/formats.ts';
import { exportCases, plural, shellWord, type Exported, type ExportedSet } from '../lab/api/index.ts';
import { command, inLab, KEY_OPTION, REPLACE_OPTION } from './command.ts';
import { displayPath } from './output.ts';

export const exportedText = ({ dir, signer, warnings }: Exported): string =>
  [
    ...warnings.map((warning) => `warning: ${warning}`),
    `Exported to ${displayPath(dir)}, signed by ${signer}.`,
    'Give agent.tar.gz, and nothing else, to the agent.',
  ].join('\n');

const NEXT: Record<Format, (dir: string) => string> = {
  bugwalk: () => "Give a task's agent.tar.gz, and nothing else, to the agent.",
  harbor: (dir) => `Try them with: harbor run --path ${dir} --agent oracle`,
  swebench: (dir) => `Try them with: swebench eval ${dir}/dataset.jsonl --task-repo ${dir} --gold`,
};

function setText({ dir, format, tasks, warnings }: ExportedSet): string {
  const bases = [...new Set(tasks.flatMap(({ base }) => base ?? []))];
  const place = displayPath(dir);
  return [
    ...warnings.map((warning) => `warning: ${warning}`),
    ...tasks.map(({ id, name }) => `${id}  ${name}`),
    `Exported ${plural(tasks.length, 'task')} to ${place}.`,
    ...(bases.length ? [`Their images start from ${bases.join(', ')}.`] : []),
    NEXT[format](/^[\w./-]+$/.test(place) ? place : shellWord(dir)),
  ].join('\n');
}

interface Options {
  out: string;
  format: Format;
  key?: string;
  acceptMatch?: boolean;
  replace?: boolean;
}

export const exportCommand = command(
  'export',
  'write cases with a signed certificate, or as Harbor or SWE-bench tasks',
)
  .argument('<cases...>', 'each a folder or a name; for a set, also an export or a folder of either')
  .requiredOption('--out <dir>', 'the folder to write')
  .addOption(new Option('--format <format>', 'the layout').choices(FORMATS).default('bugwalk'))
  .option('--accept-match', 'export although a search found words of the report on the web')
  .option(...REPLACE_OPTION)
  .option(...KEY_OPTION)
  .action(
    inLab(
      async ({ lab, signal }, references: string[], { out, format, key, acceptMatch, replace }: Options) => {
        const result = await exportCases(lab, references, out, { format, key, acceptMatch, replace, signal });
        return { json: result, text: 'tasks' in result ? setText(result) : exportedText(result) };
      },
    ),
  );
