import { INTENT_WORDS, type CertifiedCopy } from '../../../contract/certificate.ts';
import { WORDING_WORDS } from '../../../contract/evidence-words.ts';
import { suiteScopeWords } from '../../../contract/matrix/words.ts';
import { htmlPage, plural, tag, type Markup, type MarkupPart } from '../../core/index.ts';
import type { CertificateBody } from './certificate.ts';
import type { Digests } from './envelope.ts';
import { PAGE_STYLE } from './page-style.ts';

/** As many checks as fit across a printed page. */
const CHECKS_PER_TABLE = 5;

/** certificate.html: one page with no scripts that loads nothing. */
export function renderPage(evidence: CertificateBody, digests: Digests, signer: string): string {
  const { copies, checks, baseline, timings } = evidence;
  const title = evidence.title ?? `A bug case on ${evidence.host}`;
  const rounds = copies.reduce((sum, copy) => sum + copy.rounds, 0);
  const figure = (count: number, one: string, many = `${one}s`) =>
    tag`<div><b>${count}</b>${count === 1 ? one : many}</div>`;

  const body = tag`<main>
<header>
<div>
<div class="kicker">Bugwalk certificate</div>
<h1>${title}</h1>
<div class="soft">Host ${evidence.host} · ${timings.startedAt.slice(0, 16).replace('T', ' ')} UTC</div>
${evidence.title === null ? tag`<small>The title is withheld: it names a check or a changed file.</small>` : ''}
</div>
<div class="seal">${evidence.verdict}<small>${evidence.profile} profile</small></div>
</header>
<div class="figures">
${figure(copies.length, 'fresh copy', 'fresh copies')}${figure(rounds, 'round')}
${figure(checks.length, 'check')}${figure(baseline.passed, 'baseline test')}
</div>
<h2>What ran</h2>
<p>The host's own suite must miss the bug. Checks that detect it must fail on buggy copies and pass on clean,
fixed and alternative ones. Partial, stub and overreach probes are wrong fixes, which must mend something and still fail a check.
The suite column counts tests; the check columns count rounds.</p>
${copyTables(evidence)}
<h2>Baseline</h2>
${baselinePart(evidence)}
<h2>How it ran</h2>
${facts(runFacts(evidence))}
<h2>Digests (SHA-256)</h2>
${digestsPart(evidence, { ...digests, Signer: signer })}
<h2>How to read this</h2>
<ul>
${evidence.caveats.map((caveat) => tag`<li>${caveat}</li>`)}
<li>Checks and probes have numbers, not names, so that this page does not give the bug away.</li>
<li>The signed record is certificate.json (format ${evidence.format}), which holds this page's digest. Check the
folder with <code>bugwalk verify</code>. The key inside it proves that nothing changed, not who signed: give
a key that you trust with <code>--key</code>.</li>
</ul>
</main>`;
  return htmlPage({ title: `Bugwalk certificate: ${title}`, style: PAGE_STYLE }, body);
}

function copyTables({ copies, checks }: CertificateBody): Markup[] {
  return Array.from({ length: Math.ceil(checks.length / CHECKS_PER_TABLE) }, (_, table) => {
    const columns = <T>(all: T[]) => all.slice(table * CHECKS_PER_TABLE, (table + 1) * CHECKS_PER_TABLE);
    const first = (markup: Markup) => (table === 0 ? markup : '');
    const row = (copy: CertifiedCopy) => tag`
<tr><th scope="row">${copy.name}${copy.madeByLab ? tag`<small>made by the lab</small>` : ''}</th>
<td>${copy.rounds}</td>
${first(tag`<td>${suiteResult(copy)}</td>`)}
${columns(copy.checks).map((check) => tag`<td>${tally(check)}</td>`)}</tr>`;
    return tag`<div class="scroll"><table>
<thead><tr><th>Copy</th><th>Rounds</th>${first(tag`<th>Suite</th>`)}
${columns(checks).map(({ name, role }) => tag`<th>${name}<small>${role}</small></th>`)}</tr></thead>
<tbody>${copies.map(row)}</tbody>
</table></div>`;
  });
}

function suiteResult({ suiteRuns, suiteScope }: CertifiedCopy): Markup {
  const scope = suiteScopeWords(suiteScope);
  if (!suiteRuns.length) return tag`<span class="soft">${scope ?? 'not run'}</span>`;
  return tag`${suiteRuns.map(tally)}${scope ? tag`<small>${scope}</small>` : ''}`;
}

const ENDINGS = [
  ['passed', 'passed', 'passed'],
  ['failed', 'failed', 'failed'],
  ['timedOut', 'timed out', 'other'],
  ['skipped', 'skipped', 'other'],
  ['notRun', 'not run', 'other'],
] as const;

const tally = (counts: Partial<Record<(typeof ENDINGS)[number][0], number>>): MarkupPart =>
  ENDINGS.map(([key, words, style]) => {
    const count = counts[key];
    return count ? tag`<span class="${style}">${count} ${words}</span> ` : '';
  });

export function baselinePart({ baseline: { passed, setAside, faults, reused } }: CertificateBody): Markup {
  const tests = setAside.map(
    ({ name, why }) => tag`<li>${name ?? tag`<i>name withheld</i>`} <span class="soft">(${why})</span></li>`,
  );
  return tag`<p>${plural(passed, 'test')} of the host's own passed every time on clean code, in runs made by
${reused ? 'an earlier job' : 'this job'}.
${faults > 0 ? `${plural(faults, 'failure')} there belonged to no test.` : ''}
${tests.length > 0 ? `${plural(tests.length, 'test was', 'tests were')} set aside:` : 'None was set aside.'}</p>
${tests.length > 0 ? tag`<ul>${tests}</ul>` : ''}`;
}

function recordWords({ scenarios, copies, nearMisses }: NonNullable<CertificateBody['record']>): string {
  const replayed = `${plural(scenarios, 'scenario')}, all matched on ${plural(copies, 'copy', 'copies')}`;
  if (!nearMisses?.made) return `${replayed} · not tested with near misses`;
  const { made, refused, equivalent } = nearMisses;
  return `${replayed} · ${refused} of ${plural(made, 'near miss', 'near misses')} refused, ${equivalent} not told from the fixed code`;
}

export function runFacts(evidence: CertificateBody): [string, MarkupPart][] {
  const { environment, timings, copies } = evidence;
  const list = (items: string[], none: string) => items.join(' · ') || none;
  const reuses = copies.flatMap((copy) => copy.reused.map(({ phase, from }) => `${phase} from the ${from}`));
  const reused = [...new Set(reuses)].map(
    (what) => `${what} (${plural(reuses.filter((reuse) => reuse === what).length, 'copy', 'copies')})`,
  );
  const tools = Object.entries(environment.tools).map(([name, version]) => `${name} ${version}`);
  const phases = Object.entries(timings.phasesMs).map(([phase, ms]) => `${phase} ${seconds(ms)}`);
  const models = evidence.models.map(
    ({ name, id, roles }) => `${id ?? name}${roles?.length ? ` (${roles.join(', ')})` : ''}`,
  );
  const { race } = evidence;
  const raced: [string, MarkupPart][] = race
    ? [
        [
          'Race',
          `${plural(race.lanes, 'lane')}, won on try ${race.tries.length} in ${seconds(race.totalMs)}${race.edited ? '; the case was edited afterwards' : ''}`,
        ],
      ]
    : [];
  const { outcome = '', checkedAt = '' } = evidence.wording ?? {};
  const words: Record<string, string> = WORDING_WORDS;
  const searched: [string, MarkupPart][] = outcome
    ? [['Wording', `${words[outcome] ?? outcome} (${checkedAt.slice(0, 10)})`]]
    : [];
  const uncertainUsd = evidence.uncertainUsd ?? race?.uncertainUsd;
  const uncertain = uncertainUsd ? `, and up to ${usd(uncertainUsd)} for calls of unknown cost` : '';
  const { intent, earlierRejections } = evidence;
  const intents: Record<string, string> = INTENT_WORDS;
  const rejections = earlierRejections?.map(
    ({ verdict, profile, reasons }) => `${verdict} (${profile}: ${reasons.join(', ')})`,
  );
  const standing: [string, MarkupPart][] = [];
  if (evidence.record) standing.push(['Record', recordWords(evidence.record)]);
  if (intent) standing.push(['Intent', intents[intent] ?? intent]);
  if (rejections) standing.push(['Earlier rejections', list(rejections, 'none of these same bytes')]);
  return [
    ['Sandbox', `${environment.sandbox}, on ${environment.platform}`],
    ['Tools', list(tools, 'none recorded')],
    ['Browser', evidence.browser ? 'the suite ran with one' : 'none: tests that need one did not run'],
    ['Reused', list(reused, 'nothing')],
    ['Time', seconds(timings.totalMs)],
    ['Summed over copies', list(phases, 'none recorded')],
    ['Models', list(models, 'none')],
    ...raced,
    ['Metered spend', usd(evidence.spendUsd) + uncertain],
    ['Report', evidence.reportApproved ? 'approved by a person' : 'no person is on record as approving it'],
    ...standing,
    ...searched,
  ];
}

export function digestsPart({ trees }: CertificateBody, first: Record<string, string>): Markup {
  const hashes = { ...first, 'Clean tree': trees.clean, 'Buggy tree': trees.buggy, 'Case files': trees.case };
  return facts(Object.entries(hashes).map(([name, hash]) => [name, tag`<code>${hash}</code>`]));
}

const usd = (amount: number) => `${amount.toFixed(6).replace(/0{1,4}$/, '')} USD`;
const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;

export const facts = (rows: [string, MarkupPart][]): Markup =>
  tag`<dl>${rows.map(([name, value]) => tag`<dt>${name}</dt><dd>${value}</dd>\n`)}</dl>`;
