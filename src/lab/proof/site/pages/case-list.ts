import { compareText, plural, tag } from '../../../core/index.ts';
import type { CaseStatus } from '../standing.ts';
import type { CasePageData } from '../view.ts';
import { dateText, page } from './frame.ts';
import { badge, casePageTitle, STATUSES } from './status.ts';

/** A case's row. */
export interface Listing {
  href: string;
  id: string;
  title: string;
  host: string;
  status: CaseStatus;
  run?: { copies: number; rounds: number; checks: number; startedAt: number };
}

export function toListing(view: CasePageData, href: string): Listing {
  const { id, host, status, shown } = view;
  const ran = shown?.matrix.rows.filter((row) => row.status === 'ran') ?? [];
  const run = shown && {
    copies: ran.length,
    rounds: ran.reduce((sum, { rounds }) => sum + rounds, 0),
    checks: shown.matrix.checks.length,
    startedAt: shown.startedAt,
  };
  return { href, id, title: casePageTitle(view), host, status, run };
}

const FILTER = `
const filters = document.querySelector('.filters');
const [search, status] = filters.querySelectorAll('input, select');
const rows = [...document.querySelectorAll('tbody tr')];
const texts = rows.map((row) => row.textContent.toLowerCase());
function filter() {
  const words = search.value.toLowerCase().split(/\\s+/);
  rows.forEach((row, at) => {
    const fits = !status.value || row.dataset.status === status.value;
    row.hidden = !fits || !words.every((word) => texts[at].includes(word));
  });
  const count = rows.filter((row) => !row.hidden).length;
  filters.querySelector('output').value = count < rows.length ? count + ' of ' + rows.length : '';
  document.querySelector('.absent').hidden = count > 0;
}
filters.hidden = false;
filters.addEventListener('input', filter);
addEventListener('pageshow', filter);
`;

export function indexPage(listings: Listing[], reveal: boolean): string {
  // Not sorted by folder name: even that order could reveal something about a bug.
  const sorted = listings.toSorted(
    (a, b) =>
      compareText(a.host, b.host) || a.title.localeCompare(b.title, 'en') || compareText(a.href, b.href),
  );
  const counts = (Object.keys(STATUSES) as CaseStatus[])
    .map((status) => ({ status, count: listings.filter((each) => each.status === status).length }))
    .filter(({ count }) => count > 0);
  const hosts = new Set(listings.map(({ host }) => host)).size;

  const body = tag`
<h1>${plural(listings.length, 'bug case')} on ${plural(hosts, 'host')}</h1>
<p class="soft">Each case is a bug in a web app, its host. To qualify, it must slip past the host's own tests, and
its checks must catch it every time, refuse wrong fixes and accept a different right one.</p>
<ul class="figures">${counts.map(
    ({ status, count }) =>
      tag`<li><div><b>${count}</b> ${badge(status)}</div>${STATUSES[status].meaning}</li>`,
  )}</ul>
<div class="filters" role="search" hidden>
<input type="search" aria-label="Search cases" placeholder="Search by title, host or id">
<select aria-label="Status"><option value="">Any status</option>
${counts.map(({ status }) => tag`<option value="${status}">${STATUSES[status].word}</option>`)}</select>
<output class="soft"></output>
</div>
<div class="scroll"><table class="cases" aria-label="Cases">
<thead><tr><th>Case</th><th>Status</th><th>Host</th>
${['Copies', 'Rounds', 'Checks'].map((name) => tag`<th class="number">${name}</th>`)}<th>Ran</th><th>Id</th></tr></thead>
<tbody>${sorted.map(row)}</tbody>
</table></div>
<p class="absent" hidden>No case matches.</p>`;
  const links = tag`<b>Bugwalk results</b>`;
  return page({ title: 'Bugwalk results', links, reveal, script: FILTER }, body);
}

const row = ({ href, id, title, host, status, run }: Listing) => tag`
<tr data-status="${status}"><th scope="row"><a href="${href}">${title}</a></th> <td>${badge(status)}</td> <td>${host}</td>
${[run?.copies, run?.rounds, run?.checks].map((count) => tag`<td class="number">${count ?? ''}</td> `)}
<td class="soft">${run ? dateText(run.startedAt) : ''}</td> <td class="soft"><code>${id.slice(0, 12)}</code></td></tr>`;
