// Earlier releases admitted wrong fixes that mend nothing. Such an admission still exports, and its certificate says so.
import type { Entry } from '../../../contract/events.ts';
import { mendsEnough } from '../../source/index.ts';

export const WEAK_PROBES =
  'This case was admitted by an earlier release, and no check shows that each of its wrong fixes mends anything. Qualify it again to prove that.';

/** Whether each stub and partial fix passed a check of the bug, and each overreach passed them all. */
export function probesMend(entries: Entry[]): boolean {
  // A job that takes the baseline plans those copies first.
  const { copies = [], checks = [] } = entries.findLast((entry) => entry.type === 'plan') ?? {};
  const detecting = checks.filter(({ detects }) => detects);
  const passes = new Set(
    entries.flatMap((entry) =>
      entry.type === 'check_ran' && entry.outcome === 'passed' ? `${entry.copy}\n${entry.check}` : [],
    ),
  );
  return copies.every(({ id, state }) =>
    mendsEnough(
      state,
      detecting.map((check) => passes.has(`${id}\n${check.id}`)),
    ),
  );
}
