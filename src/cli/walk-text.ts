// How the terminal shows a walk's result.
import { DROPS, stageText, WALK_STAGES, type Drop } from '../contract/funnel.ts';
import { routesLine, UNREACHED, UNREPLAYED } from '../contract/reach-words.ts';
import type { Candidate, Traffic, Walk } from '../contract/walk.ts';
import { plural } from '../lab/api/index.ts';
import { displayPath, table } from './output.ts';

const MAX_ROWS = 15;

function cappedTable(heading: string, rows: string[][]): string[] {
  const more = rows.length - MAX_ROWS;
  const rest = more > 0 ? [`  and ${more} more, which --json lists`] : [];
  return rows.length ? [heading, table(rows.slice(0, MAX_ROWS)), ...rest] : [];
}

function blindSpots({ blindSpots }: Walk): string[] {
  const rows = blindSpots.map(({ file, line, shape, covered }) => [
    `  ${file}:${line}`,
    shape,
    covered ? '' : 'no test runs it',
  ]);
  return rows.length ? ['The suite misses these changes:', table(rows), ''] : [];
}

function reachText(traffic: Traffic): string[] {
  const { declared = [], unreplayed = [], login, recorded, replayed } = traffic;
  const missed = declared.flatMap(({ route, why, reply = '' }) =>
    why ? [[`  ${route}`, UNREACHED[why], reply]] : [],
  );
  const unreplayedRows = unreplayed.map(({ route, count, status, why }) => [
    `  ${count}`,
    route,
    String(status || ''),
    UNREPLAYED[why],
  ]);
  return [
    ...(login ? [`Logged in as ${login}.`] : []),
    ...(declared.length ? [`${routesLine(traffic)}.`] : []),
    ...cappedTable('Not reached:', missed),
    ...cappedTable(
      `${recorded - replayed} of ${plural(recorded, 'recorded request')} did not replay:`,
      unreplayedRows,
    ),
    '',
  ];
}

/** The folder with the most of these sites. Those that never ran are often all in one folder of browser code. */
function commonestFolder(candidates: Candidate[]): string {
  const counts = new Map<string, number>();
  for (const { file } of candidates) {
    const folder = file.split('/').slice(0, -1).slice(0, 2).join('/') || file;
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const [folder, count] = [...counts].sort(([, a], [, b]) => b - a)[0] ?? [];
  return `${count} in ${folder}`;
}

export function walkText(result: Walk): string {
  const { funnel, cases, reason, traffic, candidates } = result;
  const drops = Object.entries(funnel.dropped).map(([code, count]) => [
    `  ${count}`,
    DROPS[code as Drop] +
      (code === 'never_run'
        ? ` (${commonestFolder(candidates.filter(({ dropped }) => dropped === code))})`
        : ''),
  ]);
  const advice = traffic?.advice ?? [];
  return [
    ...blindSpots(result),
    ...(traffic ? reachText(traffic) : []),
    WALK_STAGES.map((stage) => stageText(funnel, stage)).join(' → '),
    ...(drops.length ? ['Dropped:', table(drops)] : []),
    ...(advice.length ? ['', 'To get further:', ...advice.map((line) => `  ${line}`)] : []),
    '',
    `${plural(cases.length, 'case')}${cases.length ? ':' : '.'}`,
    ...(cases.length ? [table(cases.map(({ dir, shape }) => [`  ${displayPath(dir)}`, shape]))] : []),
    ...(cases.length
      ? ["Read each case's `expected_because` before you export it: a change can be a correction."]
      : []),
    ...(reason ? [reason] : []),
  ].join('\n');
}
