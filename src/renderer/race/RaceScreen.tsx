import './race.css';
import { useState } from 'react';
import { jobLook, useJobs } from '../jobs/store.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { List, ListRow } from '../ui/List.tsx';
import { timeOrDayText } from '../ui/words.ts';
import { RaceForm } from './RaceForm.tsx';
import { RaceView } from './RaceView.tsx';

export function RaceScreen() {
  const { job } = usePlace((state) => state.race);
  const races = useJobs((state) => state.jobs)?.filter(({ kind }) => kind === 'race') ?? [];
  const [picked, pick] = useState<string>();
  // The lanes need the whole width.
  if (job) {
    return (
      <main className="screen">
        <RaceView key={job} id={job} onBack={() => runMenuCommand('newRace')} />
      </main>
    );
  }
  return (
    <>
      <aside className="side" aria-label="Races">
        <header>
          <h2>Recent races</h2>
        </header>
        {races.length ? (
          <List
            label="Races"
            keys={races.map(({ id }) => id)}
            current={picked}
            onSelect={pick}
            onOpen={(id) => go({ screen: 'race', job: id })}
            row={(index) => (
              <ListRow
                look={jobLook(races[index]!)}
                title={races[index]!.title}
                about={[timeOrDayText(races[index]!.startedAt)]}
              />
            )}
          />
        ) : (
          <p>
            None yet. Describe a bug, and models build it side by side. The first case that passes admission
            is yours.
          </p>
        )}
      </aside>
      <main className="screen">
        <RaceForm />
      </main>
    </>
  );
}
