import { stripVTControlCharacters } from 'node:util';
import type { Outcome } from '../../../contract/events.ts';

/** One runner's report, parsed. Paths in it may still be absolute. */
export interface Report {
  entries: { file: string; path: string[]; title: string; outcome: Outcome; message?: string }[];
  /** Failures that belong to no test, in words that are the same from run to run. */
  faults: string[];
}

/** How the runners word a test that ran out of time. A match only decides between `timeout` and a rejection. */
const TIMED_OUT =
  /testTimeoutFailure|cancelledByParent|(test|hook) timed out|(exceeded )?timeout of \d+ ?ms|Failed: Timeout\b/i;

export const failureOutcome = (text: string): Outcome => (TIMED_OUT.test(text) ? 'timedOut' : 'failed');

export const shortMessage = (message: string): string =>
  stripVTControlCharacters(message).trim().slice(0, 2000);
