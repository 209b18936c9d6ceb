import { useMemo, useState } from 'react';
import type { Entry, Job } from '../../contract/events.ts';
import { duration } from '../../contract/matrix/words.ts';
import { hasReached } from '../../contract/funnel.ts';
import type { Candidate, Walk } from '../../contract/walk.ts';
import { Elapsed } from '../cases/qualification/Summary.tsx';
import { CancelButton } from '../jobs/CancelButton.tsx';
import { lab } from '../lab/connection.ts';
import { useJob } from '../lab/useJob.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { count, lookOf, timeText } from '../ui/words.ts';
import { BlindSpots } from './BlindSpots.tsx';
import { CandidateList, type Group } from './Candidates.tsx';
import { FunnelChart } from './Funnel.tsx';
import { RouteList } from './Routes.tsx';
import { WalkedCases } from './WalkedCases.tsx';
import { byPlace } from './words.ts';

const TABS = ['Cases', 'Blind spots', 'Candidates', 'Routes'] as const;

function candidatesIn(events: Entry[]): Candidate[] {
  const updates = events.flatMap((event) => (event.type === 'candidates' ? event.candidates : []));
  return [...new Map(updates.map((each) => [each.id, each])).values()].sort(byPlace);
}

/** A note is shown only until the next update of the candidates. */
function currentActivity(events: Entry[], candidates: Candidate[]): string {
  const last = events.findLast(
    (event) => event.type === 'candidates' || (event.type === 'note' && event.level === 'info'),
  );
  if (last?.type === 'note') return last.text;
  if (!events.some(({ type }) => type === 'traffic_learnt')) return 'Preparing the host';
  const waiting = candidates.filter(({ stage, dropped }) => stage === 'built' && !dropped).length;
  return waiting ? `Running the suite on ${count(waiting, 'candidate')}` : 'Looking for witnesses';
}

/**
 * Resumes a walk. For one that the CLI started, the journal has only some of the settings, so the form is opened
 * instead.
 */
async function resume({ id, subject: host }: Job, events: Entry[]): Promise<void> {
  const settings = await lab.readWalkSettings(id);
  if (settings) return go({ screen: 'walk', job: await lab.startWalk(settings) });
  if (!(await lab.listHosts()).some(({ name }) => name === host))
    throw new Error(`${host} is not an added host. Add it under Hosts, or run the same command again.`);
  const plan = events.find((event) => event.type === 'walk_planned');
  go({
    screen: 'walk',
    again: { host, ...(plan && { count: String(plan.count), seed: plan.seed, out: plan.out }) },
  });
}

function ResumeButton({ job, events }: { job: Job; events: Entry[] }) {
  const [isBusy, setBusy] = useState(false);
  function start() {
    if (isBusy) return;
    setBusy(true);
    runAction(() => resume(job, events).finally(() => setBusy(false)));
  }
  return (
    <button className="primary" aria-disabled={isBusy} onClick={start}>
      Resume
    </button>
  );
}

export function WalkView({ id }: { id: string }) {
  const { job, events, error } = useJob(id);
  const [tab, setTab] = useState<(typeof TABS)[number]>();
  const [group, setGroup] = useState<Group>('sites');
  const [spot, setSpot] = useState<string>();
  const newest = events.findLast(({ type }) => type === 'candidates');
  const candidates = useMemo(() => candidatesIn(events), [newest]);
  const spots = useMemo(() => candidates.filter((each) => hasReached(each, 'survived')), [candidates]);
  if (!job) return <Pending what="The walk" error={error} />;

  const isRunning = job.status === 'running';
  const result = (job.result ?? {}) as Partial<Walk> & { error?: string };
  const standing = result.outcome ?? job.status;
  const plan = events.find((event) => event.type === 'walk_planned');
  const traffic = events.find((event) => event.type === 'traffic_learnt');
  const warning = events
    .filter((event) => event.type === 'note')
    .findLast(({ level }) => level === 'warning');
  const made = new Set(candidates.flatMap(({ dir }) => dir ?? [])).size;
  const current = tab ?? (plan?.count === 0 ? 'Blind spots' : 'Cases');
  const facts = [
    !!plan?.count && `${made.toLocaleString()} of ${count(plan.count, 'case')}`,
    traffic &&
      `${traffic.replayed} of ${count(traffic.recorded, 'recorded request')} replayed, ${traffic.composed} composed`,
    isRunning && currentActivity(events, candidates),
  ].filter(Boolean);

  return (
    <>
      <Header
        title={job.subject}
        about={['Walk', timeText(job.startedAt), plan && `seed ${plan.seed}`, id].filter(Boolean).join(' · ')}
      >
        <button onClick={() => runMenuCommand('newWalk')}>All walks</button>
        <button onClick={() => go({ screen: 'jobs', job: id })}>Timeline</button>
        {isRunning && <CancelButton job={id} />}
        {['cancelled', 'interrupted', 'failed'].includes(standing) && (
          <ResumeButton job={job} events={events} />
        )}
      </Header>
      <section className="standing inline" aria-label="Outcome">
        <Badge role="status" {...lookOf(standing)} />
        <span className="wide clipped" title={facts.join('\n')}>
          {facts.join(' · ')}
        </span>
        {isRunning ? <Elapsed since={job.startedAt} /> : job.endedAt && duration(job.endedAt - job.startedAt)}
      </section>
      {result.error && <Notice tone="bad">{result.error}</Notice>}
      {standing === 'exhausted' && <Notice tone="warn">{result.reason}</Notice>}
      {warning && <Notice tone="warn">{warning.text}</Notice>}
      <FunnelChart candidates={candidates} onDrop={(drop) => (setGroup(drop), setTab('Candidates'))} />
      <Tabs names={TABS} current={current} onSelect={setTab}>
        {current === 'Cases' && <WalkedCases job={id} candidates={candidates} isRunning={isRunning} />}
        {current === 'Routes' && <RouteList traffic={traffic} />}
        {current === 'Blind spots' && (
          <BlindSpots job={id} spots={spots} isRunning={isRunning} picked={spot} onPick={setSpot} />
        )}
        {current === 'Candidates' && (
          <CandidateList
            candidates={candidates}
            group={group}
            onGroup={setGroup}
            onShow={(candidate) => (setSpot(candidate.id), setTab('Blind spots'))}
          />
        )}
      </Tabs>
    </>
  );
}
