import { HARVEST_STAGES } from '../contract/evidence-words.ts';
import type { Harvest } from '../contract/evidence.ts';
import { harvest as runHarvest, plural } from '../lab/api/index.ts';
import { command, inLab } from './command.ts';
import { table } from './output.ts';

function harvestText({ confirmed, shapes, funnel }: Harvest): string {
  const fixes = confirmed.map(({ commit, shape, file, line, subject }) => [
    ...[`  ${commit.slice(0, 9)}`, shape, `${file}:${line}`],
    subject.slice(0, 60),
  ]);
  const made = shapes.map(({ id, summary, fixes }) => [
    `  ${id}`,
    plural(fixes.length, 'fix', 'fixes'),
    summary,
  ]);
  return [
    ...(fixes.length ? ['Fixes of known shapes:', table(fixes), ''] : []),
    ...(made.length ? ['New shapes, which every walk now uses:', table(made), ''] : []),
    HARVEST_STAGES.map((stage) => `${funnel[stage]} ${stage}`).join(' → '),
    ...(funnel.small
      ? []
      : [
          'No commit both says that it fixes something and makes a small change to JavaScript or TypeScript.',
        ]),
  ].join('\n');
}

export const harvestCommand = command(
  'harvest',
  "find real fixes in a clone's history, and make shapes of them",
)
  .argument('<repository>', 'a local git clone')
  .action(
    inLab(async ({ lab, run }, folder: string) => {
      const result = await runHarvest(lab, folder, run);
      return { json: result, text: harvestText(result) };
    }),
  );
