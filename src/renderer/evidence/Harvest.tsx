import { HARVEST_STAGES } from '../../contract/evidence-words.ts';
import type { Harvest } from '../../contract/evidence.ts';
import { lab } from '../lab/connection.ts';
import { refresh } from '../lab/polled.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Table } from '../ui/Table.tsx';

const chooseClone = () =>
  withPath({ title: 'Choose a git clone', kind: 'folder' }, async (folder) => {
    go({ screen: 'evidence', job: await lab.startHarvest(folder) });
    refresh();
  });

export function HarvestForm() {
  return (
    <div className="sheet evidence-form">
      <p>
        A harvest reads a clone's history, offline and for free. It finds the commits that fix a known shape
        of bug, and makes new shapes of other small fixes. Every later walk uses them.
      </p>
      <div>
        <button className="primary" onClick={() => runAction(chooseClone)}>
          Choose a clone…
        </button>
      </div>
    </div>
  );
}

const STAGE_DESCRIPTIONS: Record<keyof Harvest['funnel'], string> = {
  commits: 'All but merges',
  fixes: 'Its message says that it fixes something',
  small: 'It makes a small change to JavaScript or TypeScript',
  confirmed: 'It fixes an instance of a known shape',
  proposed: 'No shape fits, but a rule can be made of it',
  kept: 'That rule turns the fix back',
};

export function Harvested({ harvest: { funnel, confirmed, shapes } }: { harvest: Harvest }) {
  return (
    <>
      <Table
        label="Funnel"
        columns={['Stage', 'Which commits', '#Commits']}
        rows={HARVEST_STAGES.map((stage) => [
          stage,
          STAGE_DESCRIPTIONS[stage],
          funnel[stage].toLocaleString(),
        ])}
      />
      {shapes.length > 0 && (
        <section>
          <div className="inline">
            <h2 className="wide">New shapes</h2>
            <button className="small" onClick={() => go({ screen: 'walk', job: undefined })}>
              Walk a host
            </button>
          </div>
          <Table
            label="New shapes"
            columns={['Shape', 'Mistake', '#Fixes']}
            rows={shapes.map(({ id, summary, fixes }) => [id, summary, fixes.length])}
          />
        </section>
      )}
      {confirmed.length > 0 && (
        <section>
          <h2>Fixes of known shapes</h2>
          <Table
            label="Fixes of known shapes"
            columns={['Commit', 'Message', 'Shape', 'Where', 'Licence']}
            rows={confirmed.map(({ commit, subject, shape, file, line, licence }) => [
              <code>{commit.slice(0, 9)}</code>,
              subject,
              shape,
              `${file}:${line}`,
              licence,
            ])}
          />
        </section>
      )}
    </>
  );
}
