// The report as files: a page with no script that loads nothing, and the same figures as JSON.
import { join } from 'node:path';
import {
  assumptionLines,
  COUNT_COLUMNS,
  countRows,
  estimateLines,
  STATUS_WORDS,
  tallyLines,
  WEEK_COLUMNS,
  weekRows,
} from '../../../../contract/findings-words.ts';
import type { FindingsReport } from '../../../../contract/findings.ts';
import type { Severity } from '../../../../contract/hunt.ts';
import {
  htmlPage,
  plural,
  tag,
  VERSION,
  withGivenFolder,
  writeAtomic,
  type MarkupPart,
} from '../../../core/index.ts';
import { absent, dateText, STYLE } from '../../../proof/index.ts';

const OWN_STYLE = `
.figures { grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); }
.cases tr > :first-child { min-width: 150px; }
`;

const TONES: Record<Severity, string> = { critical: 'bad', high: 'warn', medium: 'info', low: 'plain' };

/** A column whose name begins with # holds figures. */
function table(columns: string[], rows: MarkupPart[][]) {
  const kind = (at: number) => (columns[at]?.startsWith('#') ? tag` class="number"` : '');
  const row = ([head = '', ...cells]: MarkupPart[]) =>
    tag`<tr><th scope="row">${head}</th>${cells.map((cell, at) => tag`<td${kind(at + 1)}>${cell}</td>`)}</tr>\n`;
  return tag`<div class="scroll" tabindex="0"><table class="cases">
<thead><tr>${columns.map((name, at) => tag`<th scope="col"${kind(at)}>${name.replace('#', '')}</th>`)}</tr></thead>
<tbody>${rows.map(row)}</tbody>
</table></div>`;
}

export const spanText = ({ hunt, weeks, from, to }: FindingsReport): string =>
  `${hunt ? `The hunt ${hunt}` : plural(weeks.length, 'week')}, from ${dateText(from)} to ${dateText(to)} UTC`;

function reportPage(report: FindingsReport): string {
  const { host, findings, weeks, estimate } = report;
  const findingRows = findings.map(({ id, title, severity, method, news, status }) => [
    ...[title, tag`<span class="badge ${TONES[severity]}">${severity}</span>`, method, news],
    ...[status ? STATUS_WORDS[status] : 'Removed', tag`<code>${id}</code>`],
  ]);

  const body = tag`<main>
<h1>Findings in ${host}</h1>
<p class="soft">${spanText(report)}</p>
<ul class="figures">${tallyLines(report).map(([name, value, how]) => tag`<li><div><b>${value}</b>${name}</div>${how}</li>`)}</ul>
<h2>By method and severity</h2>
${table(COUNT_COLUMNS, countRows(report))}
${weeks.length ? tag`<h2>By week</h2>${table(WEEK_COLUMNS, weekRows(report))}` : ''}
<h2>Return on investment: an estimate</h2>
<p>${estimate.note}</p>
<div class="columns">
${table(['Part', '#Amount', 'Worked out as'], estimateLines(report))}
${table(['Assumption', '#Value'], assumptionLines(report))}
</div>
<h2>Findings</h2>
${findings.length ? table(['Finding', 'Severity', 'Method', 'To the hunt', 'Now', 'Id'], findingRows) : absent('None was confirmed.')}
</main>
<footer>Written by Bugwalk ${VERSION}.</footer>`;
  return htmlPage({ title: `Findings in ${host}`, style: STYLE + OWN_STYLE }, body);
}

/** Returns the paths of the files, the page first. */
export function writeFindingsReport(report: FindingsReport, out: string): Promise<[string, string]> {
  return withGivenFolder(out, async (dir) => {
    const [page, data] = [join(dir, 'report.html'), join(dir, 'report.json')];
    await writeAtomic(page, reportPage(report));
    await writeAtomic(data, `${JSON.stringify(report, null, 2)}\n`);
    return [page, data];
  });
}
