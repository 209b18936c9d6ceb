import { create } from 'zustand';
import type { JobSummary } from '../../contract/views.ts';
import { bridge, lab, failureText } from '../lab/connection.ts';
import { poll, refresh } from '../lab/polled.ts';
import { go } from '../shell/place.ts';
import { showToast } from '../shell/toasts.tsx';
import { lookOf, type Look } from '../ui/words.ts';

const PAGE = 100;
/** The end of a shorter job is not announced, because the user is probably still watching it. */
const MIN_MS_TO_ANNOUNCE = 20_000;

const KINDS = {
  baseline: 'Baseline',
  qualify: 'Admission',
  grade: 'Grade',
  replay: 'Replay',
  harness: 'Harness score',
  race: 'Race',
  connection: 'Connection test',
  walk: 'Walk',
  probes: 'Making probes',
  strengthen: 'Making a record',
  intent: "Looking for a case's intent",
  design: 'Design',
  spec: 'Writing a spec',
  harvest: 'Harvest',
  report: 'Report',
  reproduce: 'Reproduction',
  evaluate: 'Evaluation',
  fix: 'Fix pipeline',
  hunt: 'Hunt',
  recheck: 'Verifying fixes',
  finding_case: 'A case from a finding',
};

export const useJobs = create<{ jobs?: JobSummary[]; total: number; limit: number; error?: string }>(() => ({
  total: 0,
  limit: PAGE,
}));

export const jobLook = ({ status, outcome, profile }: JobSummary): Look => ({
  ...lookOf(outcome ?? status),
  ...(outcome === 'qualified' && profile === 'quick' && { word: 'Qualified (quick)' }),
});
export const jobKindText = ({ kind, profile }: JobSummary): string =>
  kind === 'qualify' && profile === 'quick' ? 'Quick run' : KINDS[kind];

export const isEvidence = ({ kind }: JobSummary): boolean =>
  ['design', 'spec', 'harvest', 'report', 'reproduce'].includes(kind);

export const isHunting = ({ kind }: JobSummary): boolean =>
  ['hunt', 'recheck', 'finding_case'].includes(kind);

export function readMoreJobs(): void {
  const { limit, total, jobs = [] } = useJobs.getState();
  if (limit >= total || jobs.length < limit) return;
  useJobs.setState({ limit: limit * 2 });
  refresh();
}

function announce(job: JobSummary): void {
  const { word, tone } = jobLook(job);
  const screen =
    job.kind === 'race' || job.kind === 'walk' || job.kind === 'evaluate'
      ? job.kind
      : isEvidence(job)
        ? 'evidence'
        : isHunting(job)
          ? 'hunt'
          : 'jobs';
  const show = () => go({ screen, job: job.id });
  showToast(tone === 'good' ? 'good' : 'plain', `${jobKindText(job)}: ${word.toLowerCase()}\n${job.title}`, {
    label: 'Show',
    run: show,
  });
  bridge?.notify(`${jobKindText(job)}: ${word.toLowerCase()}`, job.title);
}

export async function readJobs(): Promise<void> {
  const latest = await lab.listJobs(useJobs.getState().limit);
  const { jobs: before = [], error } = useJobs.getState();
  if (!error && useJobs.getState().jobs && JSON.stringify(latest.jobs) === JSON.stringify(before)) return;
  useJobs.setState({ ...latest, error: undefined });
  for (const previous of before.filter((job) => job.status === 'running' && !job.isTry)) {
    const job = latest.jobs.find(({ id }) => id === previous.id);
    if (job?.endedAt && job.endedAt - job.startedAt > MIN_MS_TO_ANNOUNCE) announce(job);
  }
}

export const watchJobs = (): (() => void) =>
  poll(() => readJobs().catch((error: unknown) => useJobs.setState({ error: failureText(error) })), 1500);
