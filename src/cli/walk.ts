import { DROPS, STAGES, type Drop } from '../contract/funnel.ts';
import type { Walk } from '../contract/walk.ts';
import { plural } from '../lab/base/text.ts';
import { walk as runWalk, type WalkOptions } from '../lab/walk/walk.ts';
import { inLab, runningCommand, wholeNumber } from './command.ts';
import { shown, table } from './output.ts';

function blindSpots({ blindSpots }: Walk): string[] {
  const rows = blindSpots.map(({ file, line, shape, covered }) => [
    `  ${file}:${line}`,
    shape,
    covered ? '' : 'no test runs it',
  ]);
  return rows.length ? ['The suite misses these changes:', table(rows), ''] : [];
}

function walkText(result: Walk): string {
  const { funnel, cases, reason } = result;
  const drops = Object.entries(funnel.dropped).map(([code, count]) => [`  ${count}`, DROPS[code as Drop]]);
  return [
    ...blindSpots(result),
    STAGES.map((stage) => `${funnel[stage]} ${stage}`).join(' → '),
    ...(drops.length ? ['Dropped:', table(drops)] : []),
    '',
    `${plural(cases.length, 'case')}${cases.length ? ':' : '.'}`,
    ...(cases.length ? [table(cases.map(({ dir, shape }) => [`  ${shown(dir)}`, shape]))] : []),
    ...(cases.length
      ? ["Read each case's `expected_because` before you export it: a change can be a correction."]
      : []),
    ...(reason ? [reason] : []),
  ].join('\n');
}

export const walk = runningCommand('walk', 'make qualified cases from an app, with no model')
  .argument('<host>', 'a folder or a name')
  .option(
    '--count <n>',
    "how many cases to make; 0 only lists the suite's blind spots",
    wholeNumber(0, 10_000),
    5,
  )
  .option('--out <dir>', 'the folder for the cases', 'walked')
  .option('--seed <seed>', 'the same seed gives the same cases', '1')
  .option('--only <glob...>', 'plant only in these files')
  .option('--traffic <file...>', 'more requests: HAR, curl lines or OpenAPI')
  .option('--stryker <file>', "more candidates: Stryker's JSON report")
  .option('--combine', 'join two bugs in different files into each case')
  .action(
    inLab(async ({ lab, run }, host: string, options: WalkOptions) => {
      const result = await runWalk(lab, host, { ...options, ...run });
      const isStopped = result.outcome === 'cancelled' || result.outcome === 'interrupted';
      return { json: result, text: walkText(result), exitCode: isStopped ? 3 : 0 };
    }),
  );
