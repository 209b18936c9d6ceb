import { memo, useEffect, useId } from 'react';
import type { Entry } from '../../contract/events.ts';
import { OUTCOME_WORDS } from '../../contract/matrix/words.ts';
import type { Steps } from '../../contract/timeline.ts';
import { ToneIcon } from './Glyph.tsx';
import type { TrackRow } from './rows.ts';
import { type Moment, momentOf } from './selection.ts';
import { listKeys } from './Tracks.tsx';
import { stepWords } from './words.ts';

interface Props {
  list: Steps & { row: TrackRow };
  step: Entry | undefined;
  pick: (moment: Moment) => void;
}

export const StepList = memo(function StepList({ list: { row, steps, earlier, later }, step, pick }: Props) {
  const id = useId();
  const active = step && `${id}${step.seq}`;
  useEffect(() => {
    document.getElementById(active ?? '')?.scrollIntoView({ block: 'nearest' });
  }, [active, steps[0]?.seq]);
  const go = (to: Entry | undefined) => to && pick(momentOf(row, to));
  const more = (words: string, to: Entry | undefined) => (
    <div className="tl-step tl-more" role="option" aria-selected={false} onClick={() => go(to)}>
      {words}
    </div>
  );

  return (
    <div className="tl-steps">
      <h2>{row.name}</h2>
      {steps.length > 0 && (
        <div
          role="listbox"
          tabIndex={0}
          aria-label="Steps"
          aria-activedescendant={active}
          onKeyDown={listKeys(step ? steps.indexOf(step) : 0, steps.length, (index) => go(steps[index]))}
        >
          {earlier && more('Earlier steps…', steps[0])}
          {steps.map((each) => {
            const { title, aside, tone, isHeading } = stepWords(each, row);
            const outcome = each.type === 'check_ran' ? each.outcome : undefined;
            return (
              <div
                key={each.seq}
                id={`${id}${each.seq}`}
                className={`tl-step ${tone ?? ''}${isHeading ? ' tl-heads' : ''}`}
                role="option"
                aria-selected={each === step}
                onClick={() => go(each)}
              >
                {!isHeading && (
                  <i {...(outcome && { role: 'img', 'aria-label': OUTCOME_WORDS[outcome] })}>
                    {tone && <ToneIcon tone={tone} outcome={outcome} />}
                  </i>
                )}
                <span title={title}>{title}</span> <small>{aside}</small>
              </div>
            );
          })}
          {later && more('Later steps…', steps.at(-1))}
        </div>
      )}
    </div>
  );
});
