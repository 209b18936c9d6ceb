import type { Job } from '../../contract/events.ts';
import type { FindingCase, Recheck } from '../../contract/findings.ts';
import type { Hunt } from '../../contract/hunt.ts';
import { showCase } from '../cases/actions.ts';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { jobLook, jobKindText, useJobs } from '../jobs/store.ts';
import { useJob } from '../lab/useJob.ts';
import { go, type ScreenAddress } from '../shell/place.ts';
import { runAction, showToast } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Table } from '../ui/Table.tsx';
import { count, timeOrDayText, timeText } from '../ui/words.ts';
import type { HuntTabProps } from './draft.ts';
import { RECHECKED, SEVERITIES } from './words.ts';

type Open = (place: Omit<Extract<ScreenAddress, { screen: 'hunt' }>, 'screen'>) => void;

const findingLink = ({ id, title }: { id: string; title: string }, open: Open) => (
  <button className="link finding" onClick={() => open({ tab: 'Findings', finding: id })}>
    {title}
  </button>
);

function HuntResult({ hunt, open }: { hunt: Hunt; open: Open }) {
  const { findings, methods, unconfirmed } = hunt;
  return (
    <>
      <section>
        <div className="inline">
          <h2 className="wide">{findings.length ? count(findings.length, 'finding') : 'No finding'}</h2>
          <button className="small" onClick={() => open({ tab: 'Report', hunt: hunt.job })}>
            Report on this hunt
          </button>
        </div>
        {findings.length > 0 && (
          <Table
            label="Findings"
            columns={['Finding', 'Severity', 'Method', 'Seen before']}
            rows={findings.map((each) => [
              ...[findingLink(each, open), <Badge {...SEVERITIES[each.severity]} />, each.method],
              { new: 'No', known: 'Yes', returned: 'It has returned' }[each.news],
            ])}
          />
        )}
      </section>
      {methods.length > 0 && (
        <Table
          label="Methods"
          columns={['Method', 'What it did']}
          rows={methods.map(({ method, summary }) => [method, summary])}
        />
      )}
      {unconfirmed.length > 0 && (
        <Table
          label="Unconfirmed"
          columns={['Not confirmed, and so not kept', 'Why']}
          rows={unconfirmed.map(({ title, why }) => [title, why])}
        />
      )}
    </>
  );
}

function RecheckResult({ recheck: { findings }, open }: { recheck: Recheck; open: Open }) {
  if (!findings.length)
    return <Notice tone="plain">Nothing is said to be fixed, and nothing is archived.</Notice>;
  return findings.map((each) => (
    <section key={each.id}>
      <div className="inline">
        <Badge {...RECHECKED[each.outcome]} />
        {findingLink(each, open)}
      </div>
      {each.message && (
        <pre className="output" tabIndex={0}>
          {each.message}
        </pre>
      )}
    </section>
  ));
}

function FindingCaseResult({ dir, qualification }: FindingCase) {
  const reasons = qualification.reasons.map(({ message }) => message);
  return dir ? (
    <Notice tone="good" action={{ label: 'Show the case', run: () => runAction(() => showCase(dir)) }}>
      The case passes a quick run. Read its report, add checks with other inputs and probes, and qualify it.
    </Notice>
  ) : (
    <Notice tone="bad">
      {['The case does not qualify, and nothing was written.', ...reasons].join('\n')}
    </Notice>
  );
}

function Result({
  job: { kind, result },
  hosts,
  draft,
  change,
}: HuntTabProps & { job: Job; hosts: string[] }) {
  const open: Open = (place) => {
    const { host, dir } = result as { host: string; dir: string };
    if (!hosts.includes(host))
      return showToast('plain', `Add ${host} as a host to work on its findings here.`);
    change({ host, folders: { ...draft.folders, [host]: dir } });
    go({ screen: 'hunt', ...place });
  };
  if (kind === 'hunt') return <HuntResult hunt={result as Hunt} open={open} />;
  if (kind === 'recheck') return <RecheckResult recheck={result as Recheck} open={open} />;
  return <FindingCaseResult {...(result as FindingCase)} />;
}

export function JobView({ id, ...tabProps }: HuntTabProps & { id: string; hosts: string[] }) {
  const { job, events, error } = useJob(id);
  const summary = useJobs(({ jobs }) => jobs?.find((each) => each.id === id));
  if (!job) return <Pending what="The job" error={error} />;
  const notes = events.filter((event) => event.type === 'note');
  const warnings = notes.filter(({ level }) => level === 'warning').map(({ text }) => text);
  const steps = notes
    .filter(({ level }) => level !== 'warning')
    .map(({ at, text }) => [text, timeOrDayText(at)]);
  const isRunning = job.status === 'running';
  const { error: failure } = (job.result ?? {}) as { error?: string };

  return (
    <>
      <Header
        title={summary?.title ?? job.subject}
        about={[summary && jobKindText(summary), timeText(job.startedAt), id].filter(Boolean).join(' · ')}
      >
        {summary && <Badge role="status" {...jobLook(summary)} />}
        <button onClick={() => go({ screen: 'jobs', job: id })}>Timeline</button>
        {isRunning && <CancelButton job={id} />}
      </Header>
      <div className="sheet" tabIndex={0}>
        {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
        {!isRunning && job.status !== 'finished' && (
          <Notice tone="bad">{failure ?? 'The lab stopped during this job. Start it again.'}</Notice>
        )}
        {job.status === 'finished' ? (
          <Result job={job} {...tabProps} />
        ) : steps.length ? (
          <Table label="Progress" columns={['So far', '#Time']} rows={steps} />
        ) : (
          isRunning && <Notice tone="plain">Starting copies…</Notice>
        )}
      </div>
    </>
  );
}
