import './hunt.css';
import { JobRow } from '../jobs/JobRow.tsx';
import { isHunting, useJobs } from '../jobs/store.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { useForm } from '../lab/useForm.ts';
import { withPath } from '../shell/ask.tsx';
import { runMenuCommand } from '../shell/commands.ts';
import { go, HUNT_TABS, usePlace } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Header } from '../ui/Header.tsx';
import { List } from '../ui/List.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { EMPTY_HUNT, type HuntTabProps } from './draft.ts';
import { FindingsPane } from './FindingsPane.tsx';
import { HuntForm } from './HuntForm.tsx';
import { JobView } from './JobView.tsx';
import { ReportPane } from './ReportPane.tsx';

const PANES = { 'New hunt': HuntForm, Findings: FindingsPane, Report: ReportPane };

function HostView({ hosts, ...tabProps }: HuntTabProps & { hosts: string[] }) {
  const { draft, change, location } = tabProps;
  const { tab = 'New hunt' } = usePlace((state) => state.hunt);
  const Pane = PANES[tab];
  const keepIn = (folder: string) => change({ folders: { ...draft.folders, [location.host]: folder } });
  return (
    <>
      <Header
        title={`Real bugs of ${location.host}`}
        about={`Its findings are kept in ${location.findings ?? 'the workspace'}`}
      >
        {location.findings && <button onClick={() => keepIn('')}>Use the workspace</button>}
        <button
          onClick={() =>
            runAction(() => withPath({ kind: 'folder', title: 'The folder of findings' }, keepIn))
          }
        >
          Choose a folder…
        </button>
        <select
          aria-label="Host"
          className="hunted"
          value={location.host}
          onChange={({ target }) => (change({ host: target.value }), go({ screen: 'hunt', tab }))}
        >
          {hosts.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Header>
      <Tabs
        names={HUNT_TABS}
        current={tab}
        onSelect={(next) => next === tab || go({ screen: 'hunt', tab: next })}
      >
        <Pane key={JSON.stringify(location)} {...tabProps} />
      </Tabs>
    </>
  );
}

function Main({ job }: { job?: string }) {
  const [draft, change] = useForm('hunt', EMPTY_HUNT);
  const { data, error } = usePolled('hunt', () => lab.listHosts());
  if (!draft || !data) return <Pending what="The hosts" error={error} />;
  const hosts = data.map(({ name }) => name);
  const host = hosts.includes(draft.host) ? draft.host : (hosts[0] ?? '');
  const tabProps = { draft, change, location: { host, findings: draft.folders[host] || undefined } };
  return job ? (
    <JobView key={job} id={job} hosts={hosts} {...tabProps} />
  ) : (
    <HostView hosts={hosts} {...tabProps} />
  );
}

export function HuntScreen() {
  const { job } = usePlace((state) => state.hunt);
  const jobs = useJobs((state) => state.jobs)?.filter(isHunting);
  return (
    <>
      <aside className="side" aria-label="Hunts">
        <header>
          <h2>Hunts</h2>
          <button className="small" onClick={() => go({ screen: 'hunt', tab: 'Findings' })}>
            Findings
          </button>
          <button className="small" onClick={() => runMenuCommand('newHunt')}>
            New
          </button>
        </header>
        {jobs?.length === 0 && (
          <p>
            None yet. A host must be sound before bugs are planted in it, and its real bugs make the best
            cases.
          </p>
        )}
        {!!jobs?.length && (
          <List
            label="Hunts"
            keys={jobs.map(({ id }) => id)}
            current={job}
            onSelect={(job) => go({ screen: 'hunt', job })}
            row={(index) => <JobRow job={jobs[index]!} />}
          />
        )}
      </aside>
      <main className="screen">
        <Main job={job} />
      </main>
    </>
  );
}
