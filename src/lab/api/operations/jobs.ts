import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry, Job } from '../../../contract/events.ts';
import type { JobSummary } from '../../../contract/views.ts';
import {
  countJobs,
  foldersOfRunningWalks,
  listRecentJobs,
  markOrphansInterrupted,
  readEntries,
  readJob,
  type Lab,
  type RecentJob,
} from '../../core/index.ts';
import { indexedHeadings, indexedTitleUnder, type Heading } from '../../source/index.ts';

const FOLLOW_MS = 3000;
const POLL_MS = 100;

/** A race's own title, a design's topic, or the title of the case that the job was about. */
async function findJobTitle(lab: Lab, job: RecentJob, headings: Map<string, Heading>) {
  const { kind, subject } = job;
  if (kind === 'race') return job.raceTitle;
  if (kind === 'design' || kind === 'evaluate') return subject;
  if (kind !== 'grade') return headings.get(subject)?.title;
  // An imported case's folder is beside its export.
  return /\/imports\/.*\/export$/s.test(subject) ? indexedTitleUnder(lab, `${dirname(subject)}/`) : undefined;
}

/** The newest `limit` jobs, and any older ones that still run. */
export async function listJobs(lab: Lab, limit: number): Promise<{ jobs: JobSummary[]; total: number }> {
  await markOrphansInterrupted(lab);
  const recent = await listRecentJobs(lab, limit);
  const headings = await indexedHeadings(
    lab,
    recent.map(({ subject }) => subject),
  );
  const walkFolders = await foldersOfRunningWalks(lab);
  const jobs: JobSummary[] = [];
  for (const job of recent) {
    const { id, kind, subject, status, startedAt, endedAt, profile, outcome } = job;
    const [, lane, number] = /[\\/]races[\\/]\w+[\\/]lane-(\d+)[\\/]try-(\d+)$/.exec(subject) ?? [];
    const isAttempt = dirname(subject) === join(lab.dir, 'exports');
    const title = lane
      ? `Try ${number} in lane ${lane} of a race`
      : isAttempt
        ? 'An attempt of an evaluation'
        : (await findJobTitle(lab, job, headings)) || basename(subject);
    const isTry = !!lane || isAttempt || walkFolders.includes(dirname(subject));
    jobs.push({ id, kind, subject, status, startedAt, endedAt, profile, title, outcome, isTry });
  }
  return { jobs, total: await countJobs(lab) };
}

/** A job and its events after `afterSeq`. While it runs and has none, waits up to `FOLLOW_MS` for some. */
export async function followJob(
  lab: Lab,
  id: string,
  afterSeq: number,
): Promise<{ job: Job; events: Entry[] }> {
  await markOrphansInterrupted(lab);
  for (let waited = 0; ; waited += POLL_MS) {
    // Read the job before its events: if it has ended by then, none of them can be missed.
    const job = await readJob(lab, id);
    const events = await readEntries(lab, id, afterSeq);
    if (events.length || job.status !== 'running' || waited >= FOLLOW_MS) return { job, events };
    await sleep(POLL_MS);
  }
}
