import type { Strengthened } from '../contract/record.ts';
import { plural, strengthen } from '../lab/api/index.ts';
import { inLab, sandboxCommand } from './command.ts';
import { displayPath, reasonLines } from './output.ts';

function strengthenedText({
  dir,
  scenarios,
  nearMisses,
  equivalent,
  isReportChanged,
  reasons,
}: Strengthened): string {
  if (reasons.length) return reasonLines(reasons).join('\n');
  const { made, refused } = nearMisses;
  return [
    `${displayPath(dir)} has a record of ${plural(scenarios, 'scenario')}.`,
    made
      ? `It refuses ${refused} of ${plural(made, 'near miss', 'near misses')}.`
      : 'No near miss was made: they need JavaScript or TypeScript that runs on the server.',
    ...(equivalent.length ? ['No scenario that was tried tells these from the fixed code:'] : []),
    ...equivalent.map((label) => `  ${label}`),
    ...(isReportChanged
      ? ['The end of report.md now names the routes and values that a fix must get right.']
      : []),
    `Qualify the case again: bugwalk qualify ${displayPath(dir)}`,
  ].join('\n');
}

export const strengthenCommand = sandboxCommand(
  'strengthen',
  "add a record of the fixed app's answers to a case, and test it with near misses",
)
  .argument('<case>', 'a folder or a name')
  .option('--seed <text>', 'draws the scenarios', '1')
  .action(
    inLab(async ({ lab, run }, reference: string, { seed }: { seed: string }) => {
      const result = await strengthen(lab, reference, { ...run, seed });
      return { json: result, text: strengthenedText(result), exitCode: result.reasons.length ? 3 : 0 };
    }),
  );
