import type { Check } from '../../contract/case.ts';
import type { Outcome } from '../../contract/events.ts';
import { type Expected, expectedOf as expectedIn } from '../../contract/matrix/cells.ts';
import type { TimelineBar, EntryOf, Track } from '../../contract/timeline.ts';

export type BarTone = 'plain' | 'good' | 'caught' | 'bad' | 'warn' | 'active';

/** Returns undefined if the copy or the check is not in a plan. */
export function expectedOnTrack({ planned }: Track, check: Check | undefined): Expected | undefined {
  return planned && check && expectedIn(planned.state, check);
}

/** The one outcome that a check may have on a copy, if there is only one. */
export function requiredOutcome(track: Track, check: Check | undefined): 'passed' | 'failed' | undefined {
  const expected = expectedOnTrack(track, check);
  return expected === 'pass' ? 'passed' : expected === 'fail' ? 'failed' : undefined;
}

export function outcomeTone(outcome: Outcome, expected: Expected | undefined): BarTone {
  if (expected === 'pass') return outcome === 'passed' ? 'good' : 'bad';
  if (expected === 'fail') return outcome === 'failed' ? 'caught' : 'bad';
  return expected === 'some' && outcome === 'failed' ? 'caught' : 'plain';
}

export const suiteTone = ({ failed, notRun }: EntryOf<'suite_ran'>): BarTone =>
  failed || notRun ? 'bad' : 'good';

export function barTone(
  { what, ok, failed, to, last }: TimelineBar,
  { kind, planned, suite, status }: Track,
): BarTone {
  if (!ok) return status === 'dropped' ? 'plain' : 'bad';
  if (kind === 'lane') return what === 'writing' ? 'plain' : 'active';
  if (what === 'suite') return suite?.failed ? 'bad' : 'active';
  if (what === 'install' || what === 'build') return 'warn';
  if (what !== 'round' || to === null || last !== undefined || !planned) return 'plain';
  const mustFail = ['buggy', 'partial', 'stub', 'overreach'].includes(planned.state);
  return !!failed !== mustFail ? 'bad' : failed ? 'caught' : 'good';
}
