import './evidence.css';
import type { Job } from '../../contract/events.ts';
import type {
  Design,
  DesignedSpec,
  Harvest,
  Reported,
  Reproduction,
  JobSpend,
} from '../../contract/evidence.ts';
import { formatUsd } from '../../contract/money.ts';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { JobRow } from '../jobs/JobRow.tsx';
import { isEvidence, jobLook, jobKindText, useJobs } from '../jobs/store.ts';
import { useJob } from '../lab/useJob.ts';
import { EVIDENCE_TABS, go, usePlace } from '../shell/place.ts';
import { Badge } from '../ui/Badge.tsx';
import { Header } from '../ui/Header.tsx';
import { List } from '../ui/List.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { timeText } from '../ui/words.ts';
import { DesignForm, Ideas, SpecEditor } from './Design.tsx';
import { Harvested, HarvestForm } from './Harvest.tsx';
import { ReportResult } from './Report.tsx';
import { Reproduced, ReproduceForm } from './Reproduce.tsx';

const FORMS = { Design: DesignForm, Harvest: HarvestForm, Reproduce: ReproduceForm };

function Result({ kind, result, subject }: Job) {
  if (kind === 'design') return <Ideas design={result as Design} />;
  if (kind === 'spec') return <SpecEditor spec={result as DesignedSpec} />;
  if (kind === 'harvest') return <Harvested harvest={result as Harvest} />;
  if (kind === 'report') return <ReportResult result={result as Reported} dir={subject} />;
  return <Reproduced result={result as Reproduction} />;
}

function JobView({ id }: { id: string }) {
  const { job, events, error } = useJob(id);
  const summary = useJobs(({ jobs }) => jobs?.find((each) => each.id === id));
  if (!job) return <Pending what="The job" error={error ?? undefined} />;
  const notes = events.filter((event) => event.type === 'note');
  const warnings = notes.filter(({ level }) => level === 'warning').map(({ text }) => text);
  const { settledUsd, error: failure } = (job.result ?? {}) as Partial<JobSpend> & { error?: string };
  const about = [
    summary && jobKindText(summary),
    timeText(job.startedAt),
    !!settledUsd && `${formatUsd(settledUsd)} spent`,
  ];
  const isRunning = job.status === 'running';
  const last = events.findLast(({ type }) => type === 'note' || type === 'phase_started');
  const doing =
    last?.type === 'phase_started' ? `${last.copy}: ${last.phase} ${last.round ?? ''}` : notes.at(-1)?.text;

  return (
    <>
      <Header title={summary?.title ?? job.subject} about={about.filter(Boolean).join(' · ')}>
        {summary && <Badge {...jobLook(summary)} />}
        {events.some(({ type }) => type === 'plan') && (
          <button onClick={() => go({ screen: 'jobs', job: id })}>Timeline</button>
        )}
        {isRunning && <CancelButton job={id} />}
      </Header>
      <div className="sheet" tabIndex={0}>
        {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
        {isRunning && <Notice tone="plain">{doing ?? 'Starting…'}</Notice>}
        {job.status === 'finished' && <Result {...job} />}
        {!isRunning && job.status !== 'finished' && (
          <Notice tone="bad">{failure ?? 'The lab stopped during this job. Start it again.'}</Notice>
        )}
      </div>
    </>
  );
}

export function EvidenceScreen() {
  const { job, tab = 'Design' } = usePlace((state) => state.evidence);
  const jobs = useJobs((state) => state.jobs)?.filter(isEvidence);
  const Form = FORMS[tab];
  return (
    <>
      <aside className="side" aria-label="Earlier work">
        <header>
          <h2>Evidence</h2>
          <button className="small" onClick={() => go({ screen: 'evidence', tab })}>
            New
          </button>
        </header>
        {jobs?.length === 0 && <p>Designs, harvests, reports and reproductions show here.</p>}
        {!!jobs?.length && (
          <List
            label="Earlier work"
            keys={jobs.map(({ id }) => id)}
            current={job}
            onSelect={(job) => go({ screen: 'evidence', job })}
            row={(index) => <JobRow job={jobs[index]!} />}
          />
        )}
      </aside>
      <main className="screen">
        {job ? (
          <JobView key={job} id={job} />
        ) : (
          <>
            <Header
              title="From evidence"
              about="Start from what people have written: reports of bugs, and fixes."
            />
            <Tabs names={EVIDENCE_TABS} current={tab} onSelect={(tab) => go({ screen: 'evidence', tab })}>
              <Form />
            </Tabs>
          </>
        )}
      </main>
    </>
  );
}
