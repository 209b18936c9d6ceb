import type { Check } from '../../../contract/case.ts';
import type { PlannedCopy } from '../../../contract/events.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { CheckResult, Observations } from '../../../contract/observations.ts';
import { someOf } from '../../core/index.ts';
import { lastLines } from '../sandbox/output.ts';
import { judgeSuite } from '../suite/judge.ts';

/** A copy's plan, and what it showed. */
export interface ObservedCopy extends Observations {
  spec: PlannedCopy;
}

/** A sentence for each way in which a copy fell short of passing everything. None means that it did pass. */
export interface Faults {
  failed?: string;
  timedOut?: string;
  notRun?: string;
}

export function suiteFaults({ spec, suite, failure }: ObservedCopy, baseline: Baseline): Faults {
  if (!suite) return spec.suite && !failure ? { notRun: 'The suite did not run.' } : {};
  const { failed, timedOut, notRun, faults } = judgeSuite(suite, baseline);
  // Runners skip what follows a failed test, so those skips are no fault of their own. A file that does not
  // load is the reverse: its tests did not run, and none of them failed.
  const missing = failed.length || timedOut.length ? [] : notRun;
  const failures = missing.length ? failed : [...failed, ...faults];
  return {
    ...(failures.length && { failed: `The suite fails: ${someOf(failures)}.` }),
    ...(timedOut.length && { timedOut: `${someOf(timedOut)} timed out.` }),
    ...(missing.length && {
      notRun: `Missing or skipped: ${someOf([...faults, ...missing])}. ${suite.silence ?? ''}`.trim(),
    }),
  };
}

export function checkFaults(copy: ObservedCopy, checks: Check[]): Faults {
  const all = copy.rounds.flat().filter((result) => checks.some(({ id }) => id === result.id));
  const names = (results: { id: string }[]) => someOf([...new Set(results.map(({ id }) => `"${id}"`))]);
  const failed = all.filter(({ outcome }) => outcome === 'failed');
  const timedOut = all.filter(({ outcome }) => outcome === 'timedOut');
  const ranIn = (round: CheckResult[], check: Check) =>
    round.some(({ id, outcome }) => id === check.id && outcome !== 'skipped');
  // Whatever cut the rounds short is reported by itself. With the bug, a failed check is no reason to stop.
  const stops = ({ outcome }: CheckResult) =>
    copy.spec.state === 'buggy' ? outcome === 'timedOut' : outcome !== 'passed';
  const stoppedEarly = copy.failure || copy.rounds.at(-1)?.some(stops);
  const short = copy.rounds.length < copy.spec.rounds && !stoppedEarly;
  const notRun = checks.filter((check) => short || !copy.rounds.every((round) => ranIn(round, check)));
  return {
    ...(failed[0] && { failed: `Failed: ${names(failed)}.${firstError(failed[0])}` }),
    ...(timedOut.length && { timedOut: `${names(timedOut)} timed out.` }),
    ...(notRun.length && { notRun: `Missing or skipped: ${names(notRun)}.` }),
  };
}

/** The planned copies that are absent, or ran less than the plan says. A verdict in favour needs them all. */
export const unobservedCopies = (plan: PlannedCopy[], ran: ObservedCopy[]): string[] =>
  plan
    .filter(
      ({ id, state, rounds, suite }) =>
        !ran.some(
          (copy) =>
            copy.spec.id === id &&
            copy.spec.state === state &&
            !copy.failure &&
            copy.rounds.length >= Math.max(1, rounds) &&
            (!suite || copy.suite),
        ),
    )
    .map(({ id }) => id);

export const resultsForCheck = (copies: ObservedCopy[], check: Check): CheckResult[] =>
  copies.flatMap(({ rounds }) => rounds.flat()).filter(({ id }) => id === check.id);

export const firstError = ({ errors }: CheckResult): string =>
  lastLines((errors[0]?.message ?? '').split('\n').filter(Boolean).slice(0, 14).join('\n'));
