import { EXPECTED, OUTCOME_WORDS } from '../../contract/matrix/words.ts';
import type { CheckRun } from '../../contract/timeline.ts';
import { bridge, lab } from '../lab/connection.ts';
import { ask } from '../shell/ask.tsx';
import { runAction, showToast } from '../shell/toasts.tsx';
import { ToneIcon } from './Glyph.tsx';
import type { Side } from './sides.ts';
import { outcomeTone } from './tones.ts';

interface Props {
  side: Side;
  twinIs: string | undefined;
  /** The round shown for the selected copy. */
  round: number | undefined;
}

async function openTrace(trace: string): Promise<void> {
  const url = await lab.openTrace({ trace, launch: !!bridge });
  if (!bridge) window.open(url, '_blank', 'noopener');
  const show = () =>
    void ask({
      title: 'Open this address in a browser',
      action: 'Done',
      fields: { url: { label: 'Address', value: url } },
    });
  showToast('plain', "Playwright's viewer opens in your browser.", { label: 'Show its address', run: show });
}

/**
 * A column's header: its copy, the check's result there, and its result in the twin job (the replay, or the job
 * replayed).
 */
export function SideHead({ side: { name, selected, expected, run, twin }, twinIs, round }: Props) {
  const result = ({ outcome, trace }: CheckRun, of: string, aside: string) => {
    const tone = outcomeTone(outcome, expected);
    return (
      <>
        <span className={`tl-outcome ${tone}`}>
          <ToneIcon tone={tone} outcome={outcome} /> {OUTCOME_WORDS[outcome]}
        </span>{' '}
        <small title={aside}>{aside}</small>{' '}
        {trace && (
          <button
            className="tl-link"
            aria-label={`Trace of ${of}`}
            onClick={() => runAction(() => openTrace(trace))}
          >
            Trace
          </button>
        )}
      </>
    );
  };
  return (
    <div className={selected ? 'tl-head tl-selected' : 'tl-head'} role="group" aria-label={name}>
      <p>
        <b title={name}>{name}</b>{' '}
        {run &&
          result(
            run,
            name,
            round && run.round !== round ? `round ${run.round}` : expected ? EXPECTED[expected] : '',
          )}
      </p>
      {twin && (
        <p>
          <span>{twinIs}</span>{' '}
          {result(
            twin,
            `${twinIs} ${name}`,
            !run ? '' : run.outcome === twin.outcome ? 'the same' : 'differs',
          )}
        </p>
      )}
    </div>
  );
}
