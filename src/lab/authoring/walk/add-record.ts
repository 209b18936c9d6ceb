import { RECORD_FILE } from '../../../contract/record.ts';
import { treeFile, type Tree } from '../../core/index.ts';
import { makeRecord, type RecordInputs } from '../../engine/index.ts';
import type { Script } from '../../source/index.ts';
import type { DraftedCase } from './draft.ts';
import { dropIfCopyFailed, Dropped } from './dropped.ts';
import type { WalkContext } from './survey.ts';

export type RecordContext = Pick<WalkContext, 'bench' | 'seed' | 'jobs'> &
  Pick<RecordInputs, 'explored' | 'shapes'>;

/** The checks may wait for buggy code, where the record has no need to. */
const withoutPauses = (scripts: Script[]) =>
  scripts.map((script) => script.map((step) => ({ ...step, pauseMs: undefined })));

/** Returns a draft's files with a record, and with a report that states what the record demands. */
export async function filesWithRecord(
  { files, buggy, probes, ...checks }: DraftedCase,
  { bench, explored, shapes, seed, jobs }: RecordContext,
  settleMs?: number,
): Promise<Tree> {
  const forRecord = (scripts: Script[]) => (settleMs ? scripts : withoutPauses(scripts));
  const [witnesses, controls] = [forRecord(checks.witnesses), forRecord(checks.controls)];
  const clean = bench.host.tree;
  const report = String(files.get('report.md')?.bytes);
  const alternatives = [probes['alternative-lab']].filter((tree) => !!tree);
  const { text, showsBug, ...made } = await makeRecord(bench, {
    ...{ clean, buggy, fixed: clean, alternatives, report, witnesses, controls },
    ...{ explored, shapes, seed, settleMs, jobs },
  }).catch(dropIfCopyFailed);
  if (!text)
    throw new Dropped('refused', 'The clean app answered no scenario of a record the same way twice.');
  // No record holds requests that are sent together, so only the checks can show a race condition.
  const isRaceCondition = witnesses.some((script) => script.some(({ together }) => together));
  if (!showsBug && !isRaceCondition)
    throw new Dropped('unfair', 'No fair scenario of a record shows the bug.');
  return new Map([...files, ['report.md', treeFile(made.report)], [`checks/${RECORD_FILE}`, treeFile(text)]]);
}
