import './walk.css';
import { useState } from 'react';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { go, usePlace } from '../shell/place.ts';
import { List, ListRow } from '../ui/List.tsx';
import { count, timeOrDayText, lookOf } from '../ui/words.ts';
import { WalkForm } from './WalkForm.tsx';
import { WalkView } from './WalkView.tsx';

function Walks() {
  const { data: walks, error } = usePolled('walks', () => lab.listWalks());
  const [picked, pick] = useState<string>();
  return (
    <aside className="side" aria-label="Walks">
      <header>
        <h2>Recent walks</h2>
      </header>
      {error && <p>{error}</p>}
      {walks?.length === 0 && (
        <p>
          None yet. A walk plants known kinds of bug in a host, and makes cases of those that its suite
          misses.
        </p>
      )}
      {!!walks?.length && (
        <List
          label="Walks"
          keys={walks.map(({ id }) => id)}
          current={picked}
          rowHeight={50}
          onSelect={pick}
          onOpen={(job) => go({ screen: 'walk', job })}
          row={(index) => {
            const { standing, host, cases, startedAt } = walks[index]!;
            const about = [!!cases && count(cases, 'case'), timeOrDayText(startedAt)];
            return <ListRow look={lookOf(standing)} title={host} about={about} />;
          }}
        />
      )}
    </aside>
  );
}

export function WalkScreen() {
  const { job } = usePlace((state) => state.walk);
  // The funnel and the source need the whole width.
  return (
    <>
      {!job && <Walks />}
      <main className="screen">{job ? <WalkView key={job} id={job} /> : <WalkForm />}</main>
    </>
  );
}
