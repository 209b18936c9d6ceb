import {
  assumptionLines,
  countRows,
  estimateLines,
  HAPPENING_WORDS,
  tallyLines,
} from '../contract/findings-words.ts';
import type { Filing, FindingCase, FindingsReport, Recheck } from '../contract/findings.ts';
import { Severity, type Finding } from '../contract/hunt.ts';
import { clipped, plural, spanText } from '../lab/api/index.ts';
import { displayPath, table, verdictText } from './output.ts';

const indented = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '    ');
const paragraphs = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n\n');

export const listText = (findings: Finding[]): string =>
  table([
    ['finding', 'status', 'severity', 'method', 'issue', ''],
    ...findings.map(({ id, status, severity, method, issue, title }) => [
      ...[id, status, severity, method],
      ...[issue ? `#${issue.number}` : '', title.replace(/\s+/g, ' ')],
    ]),
  ]);

export const findingText = (finding: Finding, checks: string): string =>
  paragraphs(
    `${finding.title}\n${[finding.id, finding.status, finding.severity, finding.method].join(', ')}`,
    ...Object.entries({ ...finding.signature, log: finding.log }).map(
      ([part, text]) => text.trim() && `${part}\n${indented(text)}`,
    ),
    `check\n${indented(`${finding.check.title}\n${displayPath(checks)}`)}`,
    table(
      finding.history.map(({ at, what, note }) => [
        new Date(at).toLocaleString('sv').slice(0, 16),
        HAPPENING_WORDS[what],
        note ?? '',
      ]),
    ),
  );

export function filingText({ dryRun, repository, issues, warnings }: Filing): string {
  const fresh = issues.filter(({ action }) => action !== 'known');
  const count = plural(fresh.length, 'issue');
  return paragraphs(
    ...issues.map(({ title, body }) => body && `${title}\n${indented(body)}`),
    table(issues.map(({ id, action, url, title }) => [id, action.replace('_', ' '), url ?? '', title])),
    warnings.map((text) => `warning: ${text}`).join('\n'),
    !fresh.length
      ? 'There is nothing new to file.'
      : dryRun
        ? `This was a dry run. Add --yes to file ${count} in ${repository}.`
        : `Filed ${count} in ${repository}.`,
  );
}

export const recheckText = ({ findings }: Recheck): string =>
  paragraphs(
    ...findings.map(({ id, outcome, title, message }) =>
      `${id}  ${outcome}: ${title}\n${indented(clipped(message, 1000))}`.trimEnd(),
    ),
  ) || 'Nothing is said to be fixed, and nothing is archived. `bugwalk findings fixed` marks a finding.';

export const caseText = ({ dir, qualification }: FindingCase): string =>
  paragraphs(
    verdictText(qualification),
    dir
      ? `Wrote ${displayPath(dir)}. Read its report.md and add checks with other inputs to \`detects\`, then:  bugwalk probes ${displayPath(dir)} && bugwalk qualify ${displayPath(dir)}`
      : 'With the app as it is now as its clean code, the case does not qualify. Nothing was written.',
  );

export const findingsReportText = (report: FindingsReport, files: string[]): string =>
  paragraphs(
    `${report.host}: ${spanText(report)}`,
    table([['', ...Severity.options, 'all'], ...countRows(report)]),
    table(tallyLines(report)),
    `Return on investment. ${report.estimate.note}`,
    table(estimateLines(report)),
    table(assumptionLines(report)),
    files.length > 0 && `Wrote ${files.map(displayPath).join(' and ')}.`,
  );
