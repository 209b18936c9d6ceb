// A person's approval of a case's report, which the certificate states. It holds for that exact text and no other.
import { InputError, sha256, type Store } from '../../core/index.ts';
import { findCase, readCase } from '../../source/index.ts';
import { reportOf } from '../bundle/index.ts';
import { reportText } from '../bundle/index.ts';

export const isReportApproved = async ({ db }: Store, report: string): Promise<boolean> =>
  (await db.query('SELECT 1 FROM approvals WHERE report_hash = ?', sha256(report))).length > 0;

/** Records that a person has read the report. With `shownHash`, refuses a report other than the one that was shown. */
export async function approveReport(
  store: Store,
  reference: string,
  shownHash?: string,
): Promise<{ report: string; sha256: string }> {
  const kase = await readCase((await findCase(store, reference)).dir);
  const hash = sha256(reportText(kase));
  if (shownHash !== undefined && shownHash !== hash)
    throw new InputError('The report has changed since it was shown. Read it again.');
  const report = reportOf({ caseFiles: kase.files });
  await store.db.query('INSERT OR IGNORE INTO approvals VALUES (?, ?)', hash, Date.now());
  return { report, sha256: hash };
}
