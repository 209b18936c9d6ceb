import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LabCalls } from '../../../contract/calls.ts';
import type { JobSummary } from '../../../contract/views.ts';
import { markOrphansInterrupted, readEntries, readJob, requestCancel, type Lab } from '../../core/index.ts';

const FOLLOW_MS = 3000;
const POLL_MS = 100;

/** Answers with a job's id as soon as it has one. Its end, and any later error, reach the screens through the journal. */
export const started = (run: (onStart: (job: string) => void) => Promise<unknown>): Promise<string> =>
  new Promise((onStart, reject) => void run(onStart).catch(reject));

const JOBS = `
  SELECT id, jobs.kind, subject, status, started_at AS startedAt, ended_at AS endedAt,
    iif(jobs.kind = 'replay', 'quick', profile) AS profile,
    CASE jobs.kind WHEN 'race' THEN (SELECT event ->> 'title' FROM events WHERE job = id AND seq = 1)
      WHEN 'design' THEN subject WHEN 'evaluate' THEN subject
      WHEN 'grade' THEN (SELECT title FROM case_index
        WHERE subject GLOB '*/imports/*/export' AND instr(dir, substr(subject, 1, length(subject) - 6)) = 1)
      ELSE (SELECT title FROM case_index WHERE dir = subject) END AS title,
    CASE WHEN status = 'finished' THEN coalesce(result ->> 'verdict', result ->> 'outcome',
      iif(json_array_length(result, '$.reasons'), 'failed', 'done')) END AS outcome
  FROM jobs LEFT JOIN qualifications ON job = id
  WHERE jobs.rowid IN (
    SELECT * FROM (SELECT rowid FROM jobs ORDER BY rowid DESC LIMIT ?)
    UNION SELECT rowid FROM jobs WHERE status = 'running')
  ORDER BY jobs.rowid DESC`;

const WALKED_FOLDERS = `
  SELECT event ->> 'out' AS out FROM events INDEXED BY events_by_type
  WHERE type = 'walk_planned' AND job IN (SELECT id FROM jobs WHERE status = 'running' AND kind = 'walk')`;

export const jobCalls = (lab: Lab) =>
  ({
    async listJobs(limit) {
      await markOrphansInterrupted(lab);
      const rows = await lab.db.query<Omit<JobSummary, 'title' | 'isTry'> & { title: string | null }>(
        JOBS,
        limit,
      );
      const [count] = await lab.db.query<{ total: number }>('SELECT count(*) AS total FROM jobs');
      const walked = await lab.db.query<{ out: string }>(WALKED_FOLDERS);
      const jobs = rows.map((row) => {
        const [, lane, number] = /[\\/]races[\\/]\w+[\\/]lane-(\d+)[\\/]try-(\d+)$/.exec(row.subject) ?? [];
        const isAttempt = dirname(row.subject) === join(lab.dir, 'exports');
        const title = lane
          ? `Try ${number} in lane ${lane} of a race`
          : isAttempt
            ? 'An attempt of an evaluation'
            : row.title || basename(row.subject);
        return {
          ...row,
          title,
          isTry: !!lane || isAttempt || walked.some(({ out }) => out === dirname(row.subject)),
        };
      });
      return { jobs, total: count?.total ?? 0 };
    },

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
