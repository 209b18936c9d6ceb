import { plural, repairWorkspace, type WorkspaceRepair } from '../lab/api/index.ts';
import { command, printingResult } from './command.ts';
import { displayPath } from './output.ts';

/** What lost rows mean for the user, by the names of the tables that lost them. */
const CONSEQUENCES: [tables: RegExp, text: string][] = [
  [
    /^(all|ledger_)/,
    "The ledger lacks calls, so its caps count less than was spent. Check the provider's bill.",
  ],
  [/^(all|hosts)$/, 'Add any missing host again with `bugwalk host add`. Its host file is still in hosts/.'],
  [/^(all|qualifications)$/, 'Earlier verdicts are gone. Qualify a case again before you export it.'],
  [/^(all|evaluations)$/, 'Earlier evaluations are gone.'],
];

function repairText({ outcome, kept, lost, cases }: WorkspaceRepair): string {
  if (outcome === 'sound') return 'The database is sound. Nothing was changed.';
  const saved = lost.includes('all')
    ? 'Nothing of the old one could be read.'
    : lost.length
      ? `These tables lost rows: ${lost.join(', ')}.`
      : 'Every row was saved.';
  return [
    `Made a new database, which lists the ${plural(cases, 'case')} in the workspace's folders. ${saved}`,
    ...CONSEQUENCES.filter(([tables]) => lost.some((table) => tables.test(table))).map(([, text]) => text),
    ...(kept ? [`The damaged file is kept as ${displayPath(kept)}.`] : []),
  ].join('\n');
}

export const repairCommand = command(
  'repair',
  "rebuild the workspace's database if it is damaged or emptied",
).action(
  printingResult(async () => {
    const result = await repairWorkspace();
    return { json: result, text: repairText(result) };
  }),
);
