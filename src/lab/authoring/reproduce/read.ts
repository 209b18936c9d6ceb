import type { BugSignature } from '../../../contract/evidence.ts';
import { cleanPasted, readingLimit, type Redactor } from '../../source/index.ts';
import { literalsIn, marksOf } from './marks.ts';
import { besideRequests, hasUnreadCurl } from './requests.ts';
import { reportTitle, signatureByRules, tidied } from './rules.ts';

export interface ReadReport {
  /** The report, redacted and tidied. */
  report: string;
  title: string;
  byRules: Partial<BugSignature>;
  hasUnreadCurl: boolean;
}

/** Applies all rules to a pasted report, within one time limit. */
export function readReport(pasted: string, redactor: Redactor): ReadReport {
  const redacted = redactor.redact(cleanPasted(pasted, 'The report'));
  return readingLimit()(() => {
    const report = tidied(redacted);
    const byRules = signatureByRules(report);
    // Later steps make these same calls. Making them now, under the time limit, refuses a slow report before a job
    // starts.
    marksOf(byRules);
    literalsIn(besideRequests(byRules.inputs ?? ''));
    literalsIn(byRules.assertion_that_fails ?? '');
    return { report, title: reportTitle(report), byRules, hasUnreadCurl: hasUnreadCurl(report) };
  });
}
