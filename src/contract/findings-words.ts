// Formats a findings report's figures, for the HTML page, the terminal and the screens.
import type { Assumptions, FindingsReport, Tally } from './findings.ts';
import { Method, Severity, type Finding, type FindingEvent } from './hunt.ts';

export const STATUS_WORDS: Record<Finding['status'], string> = {
  open: 'Open',
  fixed: 'Said to be fixed',
  closed: 'Fix verified',
};

export const HAPPENING_WORDS: Record<FindingEvent['what'], string> = {
  found: 'Found',
  filed: 'Filed',
  marked_fixed: 'Marked as fixed',
  passed: 'Its check passed',
  failed: 'Its check failed',
  closed: 'Closed and archived',
  returned: 'Returned',
};

export const ASSUMPTION_WORDS: Record<keyof Assumptions, string> = {
  hoursByHand: 'Hours to find a bug by hand',
  usdPerHourByHand: 'USD for an hour by hand',
  usdPerHourRunning: 'USD for an hour of hunting',
  productionShare: 'Share that would reach production',
  usdPerProductionBug: 'USD for a bug in production',
};

export const figure = (value: number | null): string =>
  value?.toLocaleString(
    'en-US',
    value < 10 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 1 },
  ) ?? 'none';

export const percentText = (share: number | null): string =>
  share === null ? 'none' : `${figure(share * 100)}%`;

const usd = (amount: number) =>
  amount.toLocaleString('en-US', { style: 'currency', currency: 'USD' }).replace(/\.00$/, '');

/** A figure's name, its value, and how it was calculated. */
export type FigureLine = [name: string, value: string, how: string];

export const tallyLines = (tally: Tally): FigureLine[] => [
  ['New findings', `${tally.new}`, `in ${tally.hunts} ${tally.hunts === 1 ? 'hunt' : 'hunts'}`],
  ['New per hour', figure(tally.newPerHour), `over ${figure(tally.hours)} h of hunting`],
  ['Unique share', percentText(tally.uniqueShare), `${tally.new} new of ${tally.confirmed} confirmed`],
  [
    'Unconfirmed share',
    percentText(tally.unconfirmedShare),
    `${tally.unconfirmed} of ${tally.unconfirmed + tally.confirmed} did not show again`,
  ],
  ['Fixes verified', `${tally.fixesVerified}`, 'and still closed'],
];

export function estimateLines({ estimate, hours }: FindingsReport): FigureLine[] {
  const { bugs, assumptions: given, timesCost } = estimate;
  return [
    [
      'Search saved',
      usd(estimate.searchSavedUsd),
      `${bugs} × ${given.hoursByHand} h × ${usd(given.usdPerHourByHand)}`,
    ],
    [
      'Production bugs avoided',
      usd(estimate.productionSavedUsd),
      `${bugs} × ${given.productionShare} × ${usd(given.usdPerProductionBug)}`,
    ],
    ['Cost of hunting', usd(estimate.costUsd), `${figure(hours)} h × ${usd(given.usdPerHourRunning)}`],
    [
      'Estimated return',
      usd(estimate.netUsd),
      timesCost === null ? 'at no cost' : `${figure(timesCost)} times the cost`,
    ],
  ];
}

export const assumptionLines = ({ estimate }: FindingsReport): [string, string][] =>
  (Object.keys(ASSUMPTION_WORDS) as (keyof Assumptions)[]).map((name) => [
    ASSUMPTION_WORDS[name],
    estimate.assumptions[name].toLocaleString('en-US', { maximumFractionDigits: 10 }),
  ]);

/** A column whose name begins with # holds numbers. */
export const COUNT_COLUMNS = ['Method', '#Critical', '#High', '#Medium', '#Low', '#All'];

/** By method and severity, with the sums. */
export function countRows({ byMethod, bySeverity }: FindingsReport): string[][] {
  const row = (name: string, counts: Record<Severity, number>) => {
    const cells = Severity.options.map((severity) => counts[severity]);
    return [name, ...cells, cells.reduce((sum, count) => sum + count)].map(String);
  };
  return [...Method.options.map((method) => row(method, byMethod[method])), row('all', bySeverity)];
}

export const WEEK_COLUMNS = [
  'Week from',
  '#Hunts',
  '#Hours',
  '#New',
  '#Per hour',
  '#Unique',
  '#Unconfirmed',
  '#Fixes verified',
];

export const weekRows = ({ weeks }: FindingsReport): string[][] =>
  weeks.map((week) => [
    ...[new Date(week.from).toISOString().slice(0, 10), `${week.hunts}`, figure(week.hours), `${week.new}`],
    ...[
      figure(week.newPerHour),
      percentText(week.uniqueShare),
      percentText(week.unconfirmedShare),
      `${week.fixesVerified}`,
    ],
  ]);
