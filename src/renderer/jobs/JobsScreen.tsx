import { useEffect, useState } from 'react';
import type { JobSummary } from '../../contract/views.ts';
import { QualificationPane } from '../cases/qualification/QualificationPane.tsx';
import { FixResult } from '../evaluate/FixResult.tsx';
import { HarnessResult } from '../harness/HarnessResult.tsx';
import { go, usePlace } from '../shell/place.ts';
import { Timeline } from '../timeline/Timeline.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Blank } from '../ui/Blank.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { Header } from '../ui/Header.tsx';
import { List } from '../ui/List.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { timeText } from '../ui/words.ts';
import { CancelButton } from './CancelButton.tsx';
import { JobRow } from './JobRow.tsx';
import { isEvidence, isHunting, jobLook, jobKindText, readMoreJobs, useJobs } from './store.ts';

const TABS = ['Timeline', 'Result'] as const;

function JobView({ job, copy, check }: { job: JobSummary; copy?: string; check?: string }) {
  const { id, kind } = job;
  const [tab, setTab] = useState<(typeof TABS)[number]>(
    ['grade', 'fix', 'harness'].includes(kind) ? 'Result' : 'Timeline',
  );
  const timeline = (
    <Boundary what="The timeline">
      <Timeline job={id} start={copy === undefined ? undefined : { copy, check }} />
    </Boundary>
  );
  return (
    <>
      <Header title={job.title} about={`${jobKindText(job)} · ${timeText(job.startedAt)} · ${id}`}>
        <Badge {...jobLook(job)} />
        {kind === 'race' && <button onClick={() => go({ screen: 'race', job: id })}>Show the lanes</button>}
        {kind === 'walk' && <button onClick={() => go({ screen: 'walk', job: id })}>Show the funnel</button>}
        {kind === 'evaluate' && (
          <button onClick={() => go({ screen: 'evaluate', job: id })}>Show the rates</button>
        )}
        {isEvidence(job) && (
          <button onClick={() => go({ screen: 'evidence', job: id })}>Show the result</button>
        )}
        {isHunting(job) && <button onClick={() => go({ screen: 'hunt', job: id })}>Show the result</button>}
        {job.status === 'running' && <CancelButton job={id} />}
      </Header>
      {['qualify', 'replay', 'grade', 'fix', 'harness'].includes(kind) ? (
        <Tabs names={TABS} current={tab} onSelect={setTab}>
          {tab === 'Timeline' ? (
            timeline
          ) : kind === 'fix' ? (
            <FixResult id={id} />
          ) : kind === 'harness' ? (
            <HarnessResult id={id} />
          ) : (
            <QualificationPane run={{ job: id, current: true, profile: job.profile ?? undefined }} />
          )}
        </Tabs>
      ) : (
        <div className="pane">{timeline}</div>
      )}
    </>
  );
}

export function JobsScreen() {
  const { jobs, error } = useJobs();
  const { job: wanted, copy, check } = usePlace((state) => state.jobs);
  const current = wanted ? jobs?.find(({ id }) => id === wanted) : jobs?.[0];
  useEffect(() => {
    if (!current) readMoreJobs();
    else if (!wanted) usePlace.setState({ jobs: { job: current.id } });
  }, [current, wanted, jobs]);

  if (!jobs?.length) {
    return (
      <main className="screen">
        {jobs ? (
          <Blank icon="tracks" title="No jobs yet">
            <p>
              Each qualification, baseline, race, walk, evaluation and grade shows here on a timeline, those
              that the CLI starts too.
            </p>
            <button onClick={() => go({ screen: 'cases' })}>Qualify a case</button>
          </Blank>
        ) : (
          <Pending what="The jobs" error={error} />
        )}
      </main>
    );
  }
  return (
    <>
      <aside className="side" aria-label="Jobs">
        <header>
          <h2>Jobs</h2>
        </header>
        <List
          label="Jobs"
          keys={jobs.map(({ id }) => id)}
          current={current?.id}
          onSelect={(job) => go({ screen: 'jobs', job })}
          onRange={(_, last) => void (last > jobs.length - 20 && readMoreJobs())}
          row={(index) => <JobRow job={jobs[index]!} />}
        />
      </aside>
      <main className="screen">
        {current && (
          <JobView key={`${current.id} ${copy} ${check}`} job={current} copy={copy} check={check} />
        )}
      </main>
    </>
  );
}
