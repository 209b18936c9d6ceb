import { useMemo } from 'react';
import type { Candidate } from '../../contract/walk.ts';
import { Code } from '../editor/Code.tsx';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { Blank } from '../ui/Blank.tsx';
import { List } from '../ui/List.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { count, baseName } from '../ui/words.ts';

interface Props {
  job: string;
  /** In the order of their files and lines. */
  spots: Candidate[];
  isRunning: boolean;
  picked: string | undefined;
  onPick: (id: string | undefined) => void;
}

/** The source is polled only to notice a host that has been added since. */
const SOURCE_POLL_MS = 15_000;
const isMutant = ({ shape }: Candidate) => shape.startsWith('stryker-');

function Source({ job, spots, current }: Pick<Props, 'job' | 'spots'> & { current: Candidate }) {
  const { file } = current;
  const { data, error } = usePolled(file, () => lab.readWalkSource({ job, file }), SOURCE_POLL_MS);
  const notes = useMemo(
    () =>
      spots
        .filter((spot) => spot.file === file)
        .map((spot) => ({
          line: spot.line,
          text: data?.sites[spot.id]?.summary ?? (isMutant(spot) ? "A mutant from Stryker's report." : ''),
          aside: [spot.shape, spot.covered === false && 'no test runs it', spot.dir && 'made into a case']
            .filter(Boolean)
            .join(' · '),
          code: data?.sites[spot.id]?.becomes,
          isCurrent: spot.id === current.id,
        })),
    [spots, current, data],
  );
  if (!data) return <Pending what="The source" error={error} />;
  return (
    <>
      {notes.some(({ text }) => !text) && (
        <Notice tone="warn">
          This file or the shapes have changed since the walk, so marks may be misplaced.
        </Notice>
      )}
      <Code key={file} path={file} text={data.text} notes={notes} />
    </>
  );
}

export function BlindSpots({ job, spots, isRunning, picked, onPick }: Props) {
  const at = Math.max(
    0,
    spots.findIndex(({ id }) => id === picked),
  );
  const current = spots[at];
  if (!current) {
    return (
      <Blank icon="search" title={isRunning ? 'No blind spots yet' : 'No blind spots found'}>
        <p>A blind spot is a line that can be made wrong while the whole suite still passes.</p>
      </Blank>
    );
  }
  const counts = new Map<string, number>();
  for (const { file } of spots) counts.set(file, (counts.get(file) ?? 0) + 1);
  const files = [...counts.keys()];
  const step = (by: number) => onPick(spots.at((at + by) % spots.length)?.id);

  return (
    <div className="walk-split">
      <div className="side">
        <List
          label="Files with blind spots"
          keys={files}
          current={current.file}
          rowHeight={28}
          onSelect={(file) => onPick(spots.find((spot) => spot.file === file)?.id)}
          row={(index) => {
            const file = files[index]!;
            return (
              <div className="inline" title={file}>
                <span className="clipped">{baseName(file)}</span>
                <span className="wide clipped muted">{file.slice(0, -baseName(file).length)}</span>
                <span className="muted">{counts.get(file)}</span>
              </div>
            );
          }}
        />
      </div>
      <div className="pane">
        <div className="walk-bar inline">
          <code className="wide clipped">
            {current.file}:{current.line}
          </code>
          <span className="muted" role="status">
            {at + 1} of {count(spots.length, 'change')} that the suite misses
          </span>
          <button className="small" onClick={() => step(-1)}>
            Previous
          </button>
          <button className="small" onClick={() => step(1)}>
            Next
          </button>
        </div>
        <Source job={job} spots={spots} current={current} />
      </div>
    </div>
  );
}
