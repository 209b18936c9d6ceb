import './hosts.css';
import type { HostSummary } from '../../contract/views.ts';
import { askForNewCase } from '../cases/actions.ts';
import { FileEditor } from '../editor/FileEditor.tsx';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { LaterRun } from '../jobs/LaterRun.tsx';
import { jobLook, useJobs } from '../jobs/store.ts';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { saveAll } from '../lab/useText.ts';
import { ask } from '../shell/ask.tsx';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Header } from '../ui/Header.tsx';
import { List, ListRow } from '../ui/List.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import type { Look } from '../ui/words.ts';
import { pinAndShowHost, askToRemoveHost, useHostNotes } from './actions.ts';
import { BaselinePane } from './BaselinePane.tsx';

function NoBaseline({ bundled }: HostSummary) {
  return bundled ? (
    <Blank icon="box" title="The catalog's app">
      <p>
        Its baseline is taken with its first qualification. To plant bugs in an app of your own, add its
        folder.
      </p>
      <button onClick={() => runMenuCommand('addHost')}>Add a host…</button>
    </Blank>
  ) : (
    <Blank icon="box" title="Nothing has been run yet">
      <p>
        Read the host file, and correct what is wrong. Taking the baseline then installs the app and runs its
        suite three times.
      </p>
    </Blank>
  );
}

function HostView({ host, isRunning }: { host: HostSummary; isRunning: boolean }) {
  const { name, dir, bundled, job } = host;
  const notes = useHostNotes((all) => all[name]);
  const detectAnew = () =>
    ask({
      title: 'Work out the host file anew?',
      action: 'Detect',
      text: 'If you have edited it, your version is kept beside it as a backup.',
      submit: () => pinAndShowHost(dir, true),
    });
  async function takeBaseline() {
    await saveAll();
    await lab.startBaseline(dir);
    useHostNotes.setState({ [name]: undefined });
  }

  return (
    <>
      <Header title={name} about={bundled ? 'Comes with Bugwalk' : dir}>
        {isRunning && job && <CancelButton key={job} job={job} />}
        {!bundled && <button onClick={() => void askToRemoveHost(name)}>Remove…</button>}
        {!bundled && <button onClick={() => void detectAnew()}>Detect anew…</button>}
        <button onClick={() => runAction(() => askForNewCase(name))}>New case…</button>
        {!bundled && (
          <button
            className="primary"
            aria-disabled={isRunning}
            title="Pins the folder as it is now"
            onClick={() => isRunning || runAction(takeBaseline)}
          >
            Take the baseline
          </button>
        )}
      </Header>
      {!!notes?.length && <Notice tone="warn">{notes.join('\n')}</Notice>}
      <div className="host">
        <div className="pane">
          <FileEditor what={{ host: name }} path="bugwalk.yaml" />
        </div>
        <section className="pane" aria-label="Baseline">
          {!host.current && (
            <Notice tone="warn">
              The app or its host file has changed since this baseline. Take it again.
            </Notice>
          )}
          <LaterRun job={host.stopped}>A later baseline did not run to its end, so this one stands.</LaterRun>
          {job ? <BaselinePane key={job} id={job} /> : <NoBaseline {...host} />}
        </section>
      </div>
    </>
  );
}

export function HostsScreen() {
  const wanted = usePlace(({ hosts }) => hosts.host);
  const jobs = useJobs((state) => state.jobs);
  const { data: hosts, error } = usePolled('hosts', () => lab.listHosts());
  const current = hosts?.find(({ name }) => name === wanted) ?? hosts?.[0];
  const jobOf = (host: HostSummary) => jobs?.find(({ id }) => id === host.job);

  function hostLook(host: HostSummary): Look {
    const job = jobOf(host);
    if (!host.current) return { word: 'Baseline out of date', tone: 'plain', icon: 'circle' };
    if (!job)
      return {
        word: host.bundled ? 'Bundled' : host.job ? 'Added' : 'No baseline yet',
        tone: 'plain',
        icon: 'box',
      };
    return { ...jobLook(job), ...(job.outcome === 'done' && { word: 'Has a baseline' }) };
  }

  return (
    <>
      <aside className="side" aria-label="Hosts">
        <header>
          <h2>Hosts</h2>
          <button className="small" onClick={() => runMenuCommand('addHost')}>
            Add…
          </button>
        </header>
        {hosts && (
          <List
            label="Hosts"
            keys={hosts.map(({ name }) => name)}
            current={current?.name}
            rowHeight={50}
            onSelect={(host) => go({ screen: 'hosts', host })}
            row={(index) => <ListRow look={hostLook(hosts[index]!)} title={hosts[index]!.name} about={[]} />}
          />
        )}
      </aside>
      <main className="screen">
        {current ? (
          <HostView key={current.name} host={current} isRunning={jobOf(current)?.status === 'running'} />
        ) : (
          <Pending what="The hosts" error={error} />
        )}
      </main>
    </>
  );
}
