import type { BugSignature } from '../../../contract/evidence.ts';
import { cleanPasted, readingLimit, type Redactor } from '../../source/index.ts';
import { literalsIn, marksOf } from './marks.ts';
import { besideRequests, hasUnreadCurl } from './requests.ts';
import { reportTitle, signatureByRules, tidied } from './rules.ts';

export interface ReadReport {
  /** Redacted and tidied. */
  report: string;
  title: string;
  byRules: Partial<BugSignature>;
  hasUnreadCurl: boolean;
}

/** All that rules make of a pasted report, within one limit of time. */
export function readReport(pasted: string, redactor: Redactor): ReadReport {
  const redacted = redactor.redact(cleanPasted(pasted, 'The report'));
  return readingLimit()(() => {
    const report = tidied(redacted);
    const byRules = signatureByRules(report);
    // Later steps read the parts in these ways. What would hold them up is refused now, before a job starts.
    marksOf(byRules);
    literalsIn(besideRequests(byRules.inputs ?? ''));
    literalsIn(byRules.assertion_that_fails ?? '');
    return { report, title: reportTitle(report), byRules, hasUnreadCurl: hasUnreadCurl(report) };
  });
}
