import { DROPS, funnelOf, WALK_STAGES, type Drop } from '../../contract/funnel.ts';
import type { Candidate } from '../../contract/walk.ts';
import { STAGE_WORDS } from './words.ts';

/** Shows how many candidates reached each stage, and why some went no further. */
export function FunnelChart({
  candidates,
  onDrop,
}: {
  candidates: Candidate[];
  onDrop: (drop: Drop) => void;
}) {
  const funnel = funnelOf(candidates);
  return (
    <ol className="funnel" aria-label="Funnel">
      {WALK_STAGES.map((stage) => {
        const { dropped } = funnelOf(candidates.filter((each) => each.stage === stage));
        const drops = (Object.entries(dropped) as [Drop, number][]).sort(([, a], [, b]) => b - a);
        const isOpen = !candidates.length || funnel.unfinished.includes(stage);
        return (
          <li key={stage} aria-label={STAGE_WORDS[stage].word}>
            <p>
              <b>{isOpen && !funnel[stage] ? '–' : funnel[stage].toLocaleString()}</b>{' '}
              {STAGE_WORDS[stage].word.toLowerCase()}
            </p>
            <small className="muted">
              {isOpen && !funnel[stage] ? 'not finished' : STAGE_WORDS[stage].means}
              {isOpen && funnel[stage] > 0 && ', so far'}
            </small>
            <progress aria-hidden="true" max={funnel.sites || 1} value={funnel[stage]} />
            {drops.map(([drop, number]) => (
              <button key={drop} className="bare" title="List these candidates" onClick={() => onDrop(drop)}>
                <b>−{number.toLocaleString()}</b> <span>{DROPS[drop]}</span>
              </button>
            ))}
          </li>
        );
      })}
    </ol>
  );
}
