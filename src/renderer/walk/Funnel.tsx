import { DROPS, funnelOf, WalkStage, type Candidate, type Drop } from '../../contract/walk.ts';
import { STAGES } from './words.ts';

/** Each stage with how many reached it, and below it why some went no further. */
export function Funnel({ candidates, onDrop }: { candidates: Candidate[]; onDrop: (drop: Drop) => void }) {
  const funnel = funnelOf(candidates);
  return (
    <ol className="funnel" aria-label="Funnel">
      {WalkStage.options.map((stage) => {
        const { dropped } = funnelOf(candidates.filter((each) => each.stage === stage));
        const drops = (Object.entries(dropped) as [Drop, number][]).sort(([, a], [, b]) => b - a);
        return (
          <li key={stage} aria-label={STAGES[stage].word}>
            <p>
              <b>{funnel[stage].toLocaleString()}</b> {STAGES[stage].word.toLowerCase()}
            </p>
            <small className="muted">{STAGES[stage].means}</small>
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
