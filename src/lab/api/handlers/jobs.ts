import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LabCalls } from '../../../contract/calls.ts';
import type { JobSummary } from '../../../contract/views.ts';
import {
  countJobs,
  foldersOfRunningWalks,
  listRecentJobs,
  markOrphansInterrupted,
  readEntries,
  readJob,
  requestCancel,
  type Lab,
  type RecentJob,
} from '../../core/index.ts';
import { indexedHeadings, indexedTitleUnder, type Heading } from '../../source/index.ts';

const FOLLOW_MS = 3000;
const POLL_MS = 100;

/** Answers with a job's id as soon as it has one. Its end, and any later error, reach the screens through the journal. */
export const started = (run: (onStart: (job: string) => void) => Promise<unknown>): Promise<string> =>
  new Promise((onStart, reject) => void run(onStart).catch(reject));

/** A race's own title, a design's topic, or the title of the case that the job was about. */
async function findJobTitle(lab: Lab, job: RecentJob, headings: Map<string, Heading>) {
  const { kind, subject } = job;
  if (kind === 'race') return job.raceTitle;
  if (kind === 'design' || kind === 'evaluate') return subject;
  if (kind !== 'grade') return headings.get(subject)?.title;
  // An imported case's folder is beside its export.
  return /\/imports\/.*\/export$/s.test(subject) ? indexedTitleUnder(lab, `${dirname(subject)}/`) : undefined;
}

async function listJobs(lab: Lab, limit: number): Promise<{ jobs: JobSummary[]; total: number }> {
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

export const jobCalls = (lab: Lab) =>
  ({
    listJobs: (limit) => listJobs(lab, limit),

    async followJob(id, afterSeq) {
      await markOrphansInterrupted(lab);
      for (let waited = 0; ; waited += POLL_MS) {
        // The job first: once it has ended, all of its events are there.
        const job = await readJob(lab, id);
        const events = await readEntries(lab, id, afterSeq);
        if (events.length || job.status !== 'running' || waited >= FOLLOW_MS) return { job, events };
        await sleep(POLL_MS);
      }
    },

    cancelJob: (id) => requestCancel(lab, id),
    readBlob: async (hash) => String(await lab.blobs.get(hash)),
  }) satisfies Partial<LabCalls>;
