import { Notice } from '../ui/Notice.tsx';
import { CheckEvidence } from './CheckEvidence.tsx';
import { useOutline } from './outline.ts';
import { SuiteEvidence } from './SuiteEvidence.tsx';
import './evidence.css';

interface Props {
  job: string;
  copy: string;
  /** A check's id. Without one, the evidence is the suite's. */
  check?: string;
  /** By default the first that was not as expected, or else the first. */
  round?: number;
}

export function Evidence({ job, copy, check, round }: Props) {
  const { outline, error } = useOutline(job);
  const track = outline?.tracks.find(({ id }) => id === copy);
  return (
    <section className="tl-evidence" aria-label="Evidence">
      {error && <Notice tone="bad">{error}</Notice>}
      {outline && track && check !== undefined && (
        <CheckEvidence outline={outline} copy={track} check={check} round={round} />
      )}
      {track && check === undefined && <SuiteEvidence key={`${job} ${copy}`} job={job} copy={track} />}
    </section>
  );
}
