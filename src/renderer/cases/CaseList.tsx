import { useCallback, useMemo, useRef, useState } from 'react';
import type { CaseRow, CaseSummary } from '../../contract/views.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { List, ListRow } from '../ui/List.tsx';
import { count, lookOf, matches, type Look } from '../ui/words.ts';
import { useCases } from './store.ts';

const ORIGINS = { own: 'Yours', imported: 'Imported', catalog: 'Catalog' };
const VERDICTS = ['qualified', 'rejected', 'invalid', 'incomplete', 'running'];

/** Shows no status until the case's summary has loaded, because the case may have changed since its last run. */
export function caseLook(summary?: CaseSummary): Look {
  const plain = (word: string): Look => ({ word, tone: 'plain', icon: 'circle' });
  if (!summary) return plain('');
  const { problem, last, standing } = summary;
  if (summary.needsHost) return { word: 'Needs its host', tone: 'warn', icon: 'info' };
  if (problem !== null) return { word: 'Needs editing', tone: 'warn', icon: 'warning' };
  if (!last) return plain('Not run yet');
  const look = lookOf(last.verdict);
  if (last.verdict === 'running') return look;
  if (!last.current) return plain('Out of date');
  if (standing && last.verdict === 'qualified') return lookOf(standing);
  return last.profile === 'quick' ? { ...look, word: `${look.word} (quick)` } : look;
}

function Filter(props: {
  label: string;
  options: [string, string][];
  value: string;
  onChange: (value: string) => void;
}) {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    >
      {props.options.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function CaseList({ rows }: { rows: CaseRow[] }) {
  const { dir, tab } = usePlace((state) => state.cases);
  const { chosen, queue } = useCases();
  const [filter, setFilter] = useState({ query: '', verdict: '', group: '' });
  const [range, setRange] = useState([0, 20]);
  const onRange = useCallback((first: number, last: number) => setRange([first, last + 1]), []);

  const shown = useMemo(
    () =>
      rows.filter(
        ({ title, name, host, kind, verdict, origin }) =>
          matches(`${title} ${name} ${host} ${kind ?? ''}`, filter.query) &&
          ['', verdict ?? 'none'].includes(filter.verdict) &&
          ['', `origin ${origin}`, `host ${host}`, `kind ${kind}`].includes(filter.group),
      ),
    [rows, filter],
  );
  const keys = useMemo(() => shown.map((row) => row.dir), [shown]);
  const inView = keys.slice(...range);
  const summaries = useRef(new Map<string, CaseSummary>()).current;
  for (const summary of usePolled(inView.join(), () => lab.summariseCases(inView), 3000).data ?? [])
    summaries.set(summary.dir, summary);

  const distinct = (key: 'host' | 'kind') =>
    [...new Set(rows.flatMap((row) => row[key] || []))]
      .sort()
      .map((value): [string, string] => [`${key} ${value}`, `${key === 'host' ? 'Host' : 'Kind'}: ${value}`]);
  function applyFilter(change: Partial<typeof filter>) {
    setFilter({ ...filter, ...change });
    useCases.setState({ chosen: [] });
  }

  return (
    <aside className="side" aria-label="Cases">
      <header>
        <h2>Cases</h2>
        <button className="small" onClick={() => runMenuCommand('newCase')}>
          New case…
        </button>
      </header>
      <div className="filters">
        <input
          type="search"
          aria-label="Search cases"
          placeholder="Search"
          value={filter.query}
          onChange={(event) => applyFilter({ query: event.target.value })}
        />
        <Filter
          label="Last verdict"
          options={[
            ['', 'Any verdict'],
            ...VERDICTS.map((each): [string, string] => [each, lookOf(each).word]),
            ['none', 'Not run yet'],
          ]}
          value={filter.verdict}
          onChange={(verdict) => applyFilter({ verdict })}
        />
        <Filter
          label="Origin, host or kind"
          options={[
            ['', 'All cases'],
            ...Object.entries(ORIGINS).map(([origin, words]): [string, string] => [
              `origin ${origin}`,
              words,
            ]),
            ...distinct('host'),
            ...distinct('kind'),
          ]}
          value={filter.group}
          onChange={(group) => applyFilter({ group })}
        />
      </div>
      {!shown.length && <p>No case matches. Clear the search or the filters.</p>}
      {shown.length > 0 && (
        <List
          label="Cases"
          keys={keys}
          current={dir}
          onSelect={(key) => go({ screen: 'cases', dir: key, tab })}
          several={{ chosen, onChoose: (keys) => useCases.setState({ chosen: keys }) }}
          onRange={onRange}
          row={(index) => {
            const { dir, title, host, origin } = shown[index]!;
            const look: Look = queue.includes(dir)
              ? { word: 'Waiting', tone: 'plain', icon: 'circle' }
              : caseLook(summaries.get(dir));
            return (
              <ListRow
                look={look}
                title={title}
                about={[origin !== 'own' && origin, summaries.get(dir)?.host ?? host]}
              />
            );
          }}
        />
      )}
      <footer className="inline">
        <span className="wide">
          {queue.length ? `${queue.length} waiting to run` : count(shown.length, 'case')}
        </span>
        {queue.length > 0 ? (
          <button className="link" onClick={() => useCases.setState({ queue: [] })}>
            Stop
          </button>
        ) : (
          shown.length > 1 && (
            <button className="link" onClick={() => useCases.setState({ chosen: keys })}>
              Select all
            </button>
          )
        )}
      </footer>
    </aside>
  );
}
