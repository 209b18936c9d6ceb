import { tag, type Markup, type MarkupPart } from '../../../core/index.ts';
import { INDEX_PAGE } from '../folder.ts';
import type { CasePageData } from '../view.ts';
import { certificatePart } from './certificate.ts';
import { absent, dateText, page } from './frame.ts';
import { matrixPart } from './matrix.ts';
import { revealedSections } from './revealed.ts';
import { badge, casePageTitle, STATUSES } from './status.ts';
import { ARROW_KEYS, timelinePart } from './timeline.ts';

export function casePage(view: CasePageData): string {
  const { shown, revealed } = view;
  const sections: [string, MarkupPart][] = [
    ['Report', reportPart(view)],
    ['Matrix', matrixPart(view)],
    ['Timeline', timelinePart(view)],
    ['Certificate', certificatePart(view)],
    ...(revealed ? revealedSections(revealed) : []),
  ];
  const body = tag`
<h1>${casePageTitle(view)}</h1>
<p class="soft">Host ${view.host} · case <code>${view.id.slice(0, 12)}</code>
${shown ? ` · ${shown.profile} profile · ${dateText(shown.startedAt)}` : ''}
${view.title === null ? ' · its title is withheld' : ''}</p>
${verdictPart(view)}
${sections.map(([name, part]) => tag`<section id="${name.toLowerCase()}"><h2>${name}</h2>${part}</section>\n`)}`;
  const links = tag`<a href="../${INDEX_PAGE}"><b>Bugwalk results</b></a>
${sections.map(([name]) => tag`<a href="#${name.toLowerCase()}">${name}</a> `)}`;
  return page(
    { title: `${casePageTitle(view)} · Bugwalk`, links, reveal: !!revealed, script: ARROW_KEYS },
    body,
  );
}

function verdictPart({ status, reasons, cautions }: CasePageData): Markup {
  const items = [
    ...reasons.map(
      ({ code, message }) => tag`<li>Reason: <code>${code}</code>${message ? `. ${message}` : ''}</li>`,
    ),
    ...cautions.map((caution) => tag`<li>${caution}</li>`),
  ];
  return tag`<div class="verdict"><p>${badge(status)} ${STATUSES[status].meaning}</p>
${items.length > 0 ? tag`<ul>${items}</ul>` : ''}</div>`;
}

function reportPart({ report }: CasePageData): Markup {
  if (report === null) return absent('The report is withheld, because it could give the bug away.');
  return report.trim() ? tag`<div class="report">${report.trim()}</div>` : absent('The case has no report.');
}
