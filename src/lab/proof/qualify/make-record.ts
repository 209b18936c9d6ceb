import {
  declares,
  firstSettling,
  makeRecord,
  SETTLE_MS,
  requestsOfChecks,
  type MadeRecord,
  type PreparedBench,
} from '../../engine/index.ts';
import { loadShapes, shapesFolder, type Case } from '../../source/index.ts';
import { reportText } from '../bundle/index.ts';
import type { Trees } from './files.ts';

/** Makes a record from a case's own checks, report and right fixes. Throws a `CopyFailure` if one of its trees does not run. */
export async function recordForCase(
  bench: PreparedBench,
  kase: Case,
  { clean, fixed, buggy, probes }: Trees,
  { seed = '1', jobs }: { seed?: string; jobs?: number } = {},
): Promise<MadeRecord> {
  const examples = await requestsOfChecks(bench, kase.checks, fixed, {
    jobs,
    detects: (check) => kase.file.detects.some((entry) => declares(entry, check)),
  });
  return makeRecord(bench, {
    clean,
    buggy,
    fixed,
    fixPatch: kase.files.get('fix.patch'),
    alternatives: probes.flatMap(({ kind, tree }) => (kind === 'alternative' ? [tree] : [])),
    report: reportText(kase),
    ...examples,
    shapes: await loadShapes([shapesFolder(bench.job.store.dir)]),
    settleMs: SETTLE_MS[firstSettling(bench.host)],
    seed,
    jobs,
  });
}
