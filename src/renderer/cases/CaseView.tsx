import { COMMANDS } from '../../contract/commands.ts';
import type { CaseSummary } from '../../contract/views.ts';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { LaterRun } from '../jobs/LaterRun.tsx';
import { lab } from '../lab/connection.ts';
import { usePolled } from '../lab/polled.ts';
import { ExportView } from '../share/ExportView.tsx';
import { runMenuCommand } from '../shell/commands.ts';
import { MissingToolNotice } from '../shell/machine.tsx';
import { CASE_TABS, go, usePlace } from '../shell/place.ts';
import { Blank } from '../ui/Blank.tsx';
import { Header } from '../ui/Header.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { keysText } from '../ui/words.ts';
import { NOT_EXPORTABLE } from './exporting.ts';
import { EditPane } from './edit/EditPane.tsx';
import { History } from './History.tsx';
import { Overview } from './Overview.tsx';
import { Checks, Patches } from './Parts.tsx';
import { QualificationPane } from './qualification/QualificationPane.tsx';

type Tab = (typeof CASE_TABS)[number];

function NotRun() {
  return (
    <>
      <MissingToolNotice part="git">Cases need git, and this machine has none.</MissingToolNotice>
      <MissingToolNotice part="browser">
        There is no browser here, so local copies can run only tests and checks that use the API.
      </MissingToolNotice>
      <Blank icon="grid" title="This case has not run here yet">
        <p>
          Qualifying proves on fresh clean, buggy and fixed copies that the app's own tests miss the bug, that
          the checks catch it every time, and that they tell right fixes from wrong ones. It needs no key and
          no network.
        </p>
        <button className="primary" onClick={() => runMenuCommand('qualify')}>
          Qualify this case
        </button>
      </Blank>
    </>
  );
}

function Detail({ item: { dir, difficulty }, tab }: { item: CaseSummary; tab: Tab }) {
  const { data, error } = usePolled(dir, () => lab.readCase(dir), 3000);
  if (!data) return <Pending what="The case" error={error} />;
  if (tab === 'Patches') return <Patches detail={data} />;
  if (tab === 'Checks') return <Checks detail={data} />;
  if (tab === 'History') return <History detail={data} />;
  return tab === 'Certificate' && data.export ? (
    <ExportView path={data.export} isImported />
  ) : (
    <Overview dir={dir} detail={data} difficulty={difficulty} />
  );
}

function Panel({ item, tab }: { item: CaseSummary; tab: Tab }) {
  if (tab === 'Edit') return <EditPane item={item} />;
  if (item.needsHost) {
    return (
      <Blank icon="info" title={`Add the host ${item.host} first`}>
        <pre className="output">{item.problem}</pre>
        <button onClick={() => go({ screen: 'hosts' })}>Go to the hosts</button>
      </Blank>
    );
  }
  if (item.problem !== null) {
    return (
      <Blank icon="warning" title="This case cannot be read">
        <pre className="output">{item.problem}</pre>
        <button onClick={() => go({ screen: 'cases', dir: item.dir, tab: 'Edit' })}>Edit it</button>
      </Blank>
    );
  }
  if (tab !== 'Qualification') return <Detail item={item} tab={tab} />;
  return item.last ? (
    <QualificationPane key={item.last.job} run={{ ...item.last, standing: item.standing }} />
  ) : (
    <NotRun />
  );
}

export function CaseView({ dir }: { dir: string }) {
  const wanted = usePlace(({ cases }) => cases.tab);
  const { data, error } = usePolled(dir, () => lab.summariseCases([dir]), 1500);
  const [item] = data ?? [];
  if (!item) return <Pending what="The case" error={error} />;
  const tabs = CASE_TABS.filter((tab) => tab !== 'Certificate' || item.origin === 'imported');
  const tab = tabs.find((each) => each === wanted) ?? 'Qualification';
  const running = item.last?.verdict === 'running' ? item.last.job : null;

  return (
    <>
      <Header title={item.title} about={[item.name, item.host, item.kind].filter(Boolean).join(' · ')}>
        {running && <CancelButton key={running} job={running} />}
        <button
          aria-disabled={!item.exportable}
          title={item.exportable ? undefined : NOT_EXPORTABLE}
          onClick={() => runMenuCommand('exportCase')}
        >
          Export…
        </button>
        <button
          aria-disabled={!!running}
          title={`One clean, buggy and fixed copy (${keysText(COMMANDS.quickRun.keys)})`}
          onClick={() => runMenuCommand('quickRun')}
        >
          Quick run
        </button>
        <button
          className="primary"
          aria-disabled={!!running}
          title={keysText(COMMANDS.qualify.keys)}
          onClick={() => runMenuCommand('qualify')}
        >
          Qualify
        </button>
      </Header>
      <LaterRun job={item.undecided}>
        A later run ended with no verdict, so the earlier verdict stands.
      </LaterRun>
      <Tabs names={tabs} current={tab} onSelect={(name) => go({ screen: 'cases', dir, tab: name })}>
        <Panel item={item} tab={tab} />
      </Tabs>
    </>
  );
}
