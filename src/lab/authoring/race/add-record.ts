import { RECORD_FILE } from '../../../contract/record.ts';
import { treeOf } from '../../core/index.ts';
import { CopyFailure, type PreparedBench } from '../../engine/index.ts';
import { applyCasePatches, recordForCase, type Proved } from '../../proof/index.ts';
import { caseOf, type Case } from '../../source/index.ts';

/** The case with a record, which its author never sees. A bug that was paid for is not lost for want of one. */
export async function caseWithRecord(
  bench: PreparedBench,
  kase: Case,
  dir: string,
  options: { seed: string; jobs?: number },
): Promise<Case> {
  const { trees } = await applyCasePatches(bench.host, kase, 'admission');
  let whyNone = 'The clean app answered no scenario the same way twice.';
  try {
    const { text, report } = await recordForCase(bench, kase, trees, options);
    if (text)
      return caseOf(
        new Map([...kase.files, ...treeOf({ 'report.md': report, [`checks/${RECORD_FILE}`]: text })]),
        dir,
      );
  } catch (error) {
    if (!(error instanceof CopyFailure)) throw error;
    whyNone = error.message;
  }
  bench.job.warn(`The case gets no record, so only its checks test a fix. ${whyNone}`);
  return kase;
}

/** Whether right code differed from the record, which is the lab's fault and not the author's. */
export const wasRecordUnsteady = ({ ran = [] }: Proved): boolean =>
  ran.some(({ spec, record }) => ['clean', 'fixed', 'alternative'].includes(spec.state) && record?.mismatch);
