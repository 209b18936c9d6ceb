// A score for a try's checks. It is advice to their author, and decides nothing.
import type { Score } from '../../../contract/advice.ts';
import type { CaseFile, Check } from '../../../contract/case.ts';
import { someOf } from '../../core/index.ts';
import { detectionReasons, resultsForCheck, type ObservedCopy } from '../../engine/index.ts';
import type { ChangeCoverage } from './change-coverage.ts';

/** What a try has shown so far. */
export interface TryEvidence {
  file?: CaseFile;
  /** Undefined if the checks did not load. */
  checks?: Check[];
  ran?: ObservedCopy[];
  /** The time that one round of the checks takes on clean code. */
  roundMs?: number;
  reach?: ChangeCoverage;
  probes?: { all: number; right: number };
}

const QUICK_MS = 5000;
const SLOW_MS = 30_000;
/** The number of rounds that an admission runs with the bug. */
const ALL_ROUNDS = 24;

type PartScore = [share: number, note: string] | undefined;

const copiesInStates = ({ ran = [] }: TryEvidence, ...states: string[]) =>
  ran.filter(({ spec, rounds }) => states.includes(spec.state) && rounds.length);
const outcomes = (copies: ObservedCopy[], check: Check) =>
  new Set(resultsForCheck(copies, check).map(({ outcome }) => outcome));
const passes = (copies: ObservedCopy[], check: Check) => [...outcomes(copies, check)].join() === 'passed';

/** Whether a check passes on clean code and fails with the bug. If so, it must have reached the change. */
export const noticesBug = (evidence: TryEvidence): boolean =>
  !!evidence.checks?.some(
    (check) =>
      passes(copiesInStates(evidence, 'clean'), check) &&
      outcomes(copiesInStates(evidence, 'buggy'), check).has('failed'),
  );

function scoreRun(evidence: TryEvidence): PartScore {
  const { checks = [], file } = evidence;
  const [clean, buggy] = [copiesInStates(evidence, 'clean'), copiesInStates(evidence, 'buggy')];
  if (!clean.length || !file) return undefined;
  const onClean = checks.filter((check) => passes(clean, check)).length;
  const asDeclared = checks.filter((check) =>
    check.detects
      ? outcomes(buggy, check).has('failed') && !detectionReasons(check, buggy, clean, { file }).length
      : passes(buggy, check),
  ).length;
  const withBug = buggy.length ? `, and ${asDeclared} end as declared with the bug` : '';
  return [
    (onClean + asDeclared) / (2 * checks.length),
    `${onClean} of ${checks.length} pass on clean code${withBug}`,
  ];
}

function reach(evidence: TryEvidence): PartScore {
  if (noticesBug(evidence)) return [1, 'a check ends differently with the bug'];
  if (!evidence.reach) return undefined;
  const { ran, missed, unknown } = evidence.reach;
  const notes = [
    ran.length && `${someOf(ran)} ran, but no assertion noticed`,
    missed.length && `${someOf(missed)} never ran`,
    unknown.length && `whether ${someOf(unknown)} ran could not be measured`,
  ];
  return [
    ran.length / 2 / (ran.length + missed.length + unknown.length || 1),
    notes.filter(Boolean).join('; '),
  ];
}

function scoreStability(evidence: TryEvidence): PartScore {
  const groups = [copiesInStates(evidence, 'clean', 'fixed'), copiesInStates(evidence, 'buggy')];
  const rounds = Math.max(...groups.map((copies) => copies.flatMap((copy) => copy.rounds).length));
  if (rounds < 2) return undefined;
  const flaky =
    evidence.checks?.filter((check) => groups.some((copies) => outcomes(copies, check).size > 1)) ?? [];
  if (flaky.length)
    return [0, `${someOf(flaky.map(({ title }) => `"${title}"`))} changes from round to round`];
  return rounds < ALL_ROUNDS
    ? [1 / 3, `alike in ${rounds} rounds so far; admission runs more`]
    : [1, 'alike in every round'];
}

const scoreSpeed = ({ roundMs }: TryEvidence): PartScore =>
  roundMs === undefined
    ? undefined
    : [
        Math.max(0, Math.min(1, (SLOW_MS - roundMs) / (SLOW_MS - QUICK_MS))),
        `a round takes ${(roundMs / 1000).toFixed(1)} s; up to ${QUICK_MS / 1000} s earns all`,
      ];

const PARTS: [name: string, points: number, measure: (evidence: TryEvidence) => PartScore][] = [
  ['load', 10, ({ checks }) => checks && [1, `${checks.length} checks load`]],
  ['run', 20, scoreRun],
  ['reach the changed lines', 20, reach],
  ['are stable', 15, scoreStability],
  ['are quick', 10, scoreSpeed],
  [
    'stop wrong fixes',
    25,
    ({ probes }) =>
      probes && [probes.right / probes.all, `${probes.right} of ${probes.all} probes end as they should`],
  ],
];

export function scoreChecks(evidence: TryEvidence): Score {
  const parts = PARTS.map(([name, of, measure]) => {
    const [share, note] = measure(evidence) ?? [0, 'not shown by this try'];
    return { name, points: Math.floor(share * of + 1e-9), of, note };
  });
  return { total: parts.reduce((sum, { points }) => sum + points, 0), parts };
}
