import { Phase } from '../../../../contract/events.ts';
import { duration, OUTCOME_WORDS } from '../../../../contract/matrix/words.ts';
import { plural, tag, type Markup } from '../../../core/index.ts';
import type { PhaseBar } from '../tracks.ts';
import type { CasePageData } from '../view.ts';
import { absent } from './frame.ts';

const MAX_TICKS = 10;
const STEPS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];

/** Makes the bars one stop for Tab, with the arrow keys moving among them. */
export const ARROW_KEYS = `
const tracks = [...document.querySelectorAll('.track')]
  .map((track) => [...track.querySelectorAll('.bar')])
  .filter((bars) => bars.length);
const all = tracks.flat();
const rest = (stop) => all.forEach((bar) => (bar.tabIndex = bar === stop ? 0 : -1));
rest(all[0]);
tracks.forEach((bars, row) => bars.forEach((bar, at) => {
  const away = (other) => Math.abs(other.offsetLeft - bar.offsetLeft);
  const nearest = (others = []) => [...others].sort((a, b) => away(a) - away(b))[0];
  bar.addEventListener('focus', () => rest(bar));
  bar.addEventListener('keydown', (event) => {
    if (event.key === 'Escape') return bar.blur();
    const moves = {
      ArrowLeft: bars[at - 1], ArrowRight: bars[at + 1], Home: bars[0], End: bars.at(-1),
      ArrowUp: nearest(tracks[row - 1]), ArrowDown: nearest(tracks[row + 1]),
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]?.focus();
  });
}));
`;

export function timelinePart({ recorded, status }: CasePageData): Markup {
  if (!recorded) {
    return absent(
      status === 'signed'
        ? 'There is no timeline here: an export carries none, and no qualification of this import is on record.'
        : 'No copy of the case has run as it is now, so there is no timeline.',
    );
  }
  const { ms, tracks } = recorded.timeline;
  const percent = (time: number) => `${((100 * time) / ms).toFixed(2)}%`;
  const step = 1000 * (STEPS_S.find((each) => each * 1000 * MAX_TICKS >= ms) ?? 3600 * Math.ceil(ms / 36e6));
  const ticks = Array.from({ length: Math.ceil((0.95 * ms) / step) }, (_, tick) => tick * step);
  const all = tracks.flatMap(({ bars }) => bars);
  const classNames = [...Phase.options, 'failing', 'cut'].filter((className) =>
    all.some((bar) => barClass(bar) === className),
  );

  const barPart = (copy: string, bar: PhaseBar) =>
    tag`<span class="bar ${barClass(bar)}${bar.from > ms / 2 ? ' late' : ''}" role="img" tabindex="0" aria-label="${details(copy, bar)}" style="left:${percent(bar.from)};width:${percent(bar.to - bar.from)}"></span>`;
  const trackPart = ({ copy, bars }: (typeof tracks)[number]) =>
    tag`<div class="track" role="group" aria-label="${copy}"><span title="${copy}">${copy}</span><div>${bars.map((bar) => barPart(copy, bar))}</div></div>\n`;

  return tag`<p class="soft">${status === 'signed' ? `A later run here, with the ${recorded.profile} profile` : 'The same run'},
over ${seconds(ms)}. Point at a bar for its details, or reach it with Tab and the arrow keys.</p>
<div class="timeline" style="--step:${percent(step)}">
<div class="ruler" aria-hidden="true"><span></span><div>${ticks.map(
    (at) => tag`<span style="left:${percent(at)}">${tickText(at)}</span>`,
  )}</div></div>
${tracks.map(trackPart)}</div>
<ul class="legend">${classNames.map((className) => tag`<li><i class="${className}"></i>${LEGEND[className] ?? className}</li>`)}</ul>`;
}

const LEGEND: Record<string, string> = {
  prepare: 'prepare data',
  round: 'round, all checks pass',
  failing: 'round, a check does not pass',
  cut: 'failed or cut off',
};

const barClass = ({ ok, phase, outcomes }: PhaseBar) =>
  !ok ? 'cut' : outcomes.some((outcome) => outcome !== 'passed') ? 'failing' : phase;

function details(copy: string, { phase, round, from, to, ok, outcomes }: PhaseBar): string {
  const name =
    round === undefined ? phase : phase === 'round' ? `round ${round}` : `${phase} for round ${round}`;
  const endings = [...new Set(outcomes)].map(
    (outcome) =>
      `${plural(outcomes.filter((each) => each === outcome).length, 'check')} ${OUTCOME_WORDS[outcome]}`,
  );
  const notes = [...endings, ...(ok ? [] : [LEGEND.cut])];
  return [`${copy}, ${name}`, `${seconds(to - from)}, from ${seconds(from)}`, notes.join(', ')]
    .filter(Boolean)
    .join(' · ');
}

const seconds = (ms: number) =>
  ms < 1000 ? `${ms} ms` : ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : duration(ms);

const tickText = (ms: number) => (ms < 60_000 ? `${ms / 1000} s` : duration(ms).replace(/ 0 s$/, ''));
