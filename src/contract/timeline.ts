import { z } from 'zod';
import type { Check, State } from './case.ts';
import type { Entry, Job, LaneEnding, LaneStage, Phase } from './events.ts';
import { Sha256Hex } from './fields.ts';
import type { Qualification, Verdict } from './verdict.ts';

export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;

/** The track of the events that belong to no copy and no lane. */
export const JOB_TRACK = '';

/** A row of the timeline. Its times, like all here, are in milliseconds since 1970. */
export interface Track {
  id: string;
  kind: 'job' | 'lane' | 'copy';
  status: 'waiting' | 'running' | 'ran' | 'failed' | 'dropped' | LaneEnding;
  /** Null until the track has an event. `seq` is that of its newest event. */
  span: { from: number; to: number; seq: number } | null;
  /** Absent for a copy that no plan names. Copies that were planned together have the same `plan`. */
  planned?: { state: State; rounds: number; suite: boolean; plan: number };
  suite?: EntryOf<'suite_ran'>;
  /** The blob of a copy's `Observations`, once it has ended. */
  observations?: string;
}

/** The data that the timeline loads first. Its size depends on a job's copies, but not on their rounds or messages. */
export interface Outline {
  job: Job;
  tracks: Track[];
  checks: Check[];
  /** Null if the job kept no snapshot of a case. `foreign` means that the case is someone else's code. */
  replayable: 'own' | 'foreign' | null;
  /** Its newest replay, or the job that it replays. */
  twin: { job: string; is: 'replay' | 'recorded' } | null;
}

export interface TimelineBar {
  from: number;
  /** Null while it is still running. */
  to: number | null;
  what: Phase | LaneStage;
  /** The number of the round, or of a lane's try. If `last` is set, the bar covers all rounds up to that one. */
  number?: number;
  last?: number;
  /** False if the phase itself failed. */
  ok: boolean;
  /** Whether a check of this round failed. */
  failed?: boolean;
}

/** One track within a window of time. Marks are a lane's messages, the job's notes or a copy's unexpected results. */
export interface Drawing {
  bars: TimelineBar[];
  marks: number[];
}

/** A track's events around one moment, and whether there are earlier and later ones. */
export interface Steps {
  steps: Entry[];
  earlier: boolean;
  later: boolean;
}

/** One check in one round. `log` is the blob of the app's output in that round. */
export type CheckRun = EntryOf<'check_ran'> & { log?: string };

/** An `Exchange` as text. The status is null if no reply came. */
export interface ExchangeText {
  method: string;
  url: string;
  status: number | null;
  lines: string[];
}

/** The result of a replay that the timeline started. */
export interface TimelineReplay extends Qualification {
  recorded: Verdict | null;
  matches: boolean;
  /** The number of check results that both jobs have, and those whose outcomes differ. */
  compared: number;
  different: { copy: string; check: string }[];
}

const job = z.string();
const track = z.string();
const Expected = z.enum(['passed', 'failed']);

export const TimelineArguments = {
  readOutline: z.tuple([job]),
  drawTrack: z.tuple([
    z.object({
      job,
      track,
      from: z.number(),
      to: z.number(),
      expected: z.array(z.tuple([z.string(), Expected])),
    }),
  ]),
  readSteps: z.tuple([z.object({ job, track, at: z.number() })]),
  readRun: z.tuple([
    z.object({
      job,
      copy: track,
      check: z.string(),
      round: z.number().optional(),
      expected: Expected.optional(),
    }),
  ]),
  readSuiteLogs: z.tuple([job, track]),
  readTraffic: z.tuple([Sha256Hex]),
  readRecording: z.tuple([Sha256Hex, z.enum(['utf8', 'base64'])]),
  openTrace: z.tuple([z.object({ trace: Sha256Hex, launch: z.boolean() })]),
  replayJob: z.tuple([z.object({ job, sandbox: z.enum(['local', 'docker']).optional() })]),
};
type Args<Name extends keyof typeof TimelineArguments> = z.infer<(typeof TimelineArguments)[Name]>;
export type TimelineQuery<Name extends keyof typeof TimelineArguments> = Args<Name>[0];

/** The calls that the timeline makes to the lab. No result grows with the length of a track. */
export interface TimelineCalls {
  readOutline(...job: Args<'readOutline'>): Promise<Outline>;
  /** `expected` gives the outcome that each check must have. Any other outcome is marked. */
  drawTrack(...window: Args<'drawTrack'>): Promise<Drawing>;
  readSteps(...moment: Args<'readSteps'>): Promise<Steps>;
  /** The check's run in that round. If there is none, its first unexpected run, or else its first run. */
  readRun(...which: Args<'readRun'>): Promise<CheckRun | null>;
  /** The blobs of what a copy's suites printed. */
  readSuiteLogs(...jobAndCopy: Args<'readSuiteLogs'>): Promise<string[]>;
  readTraffic(...blob: Args<'readTraffic'>): Promise<ExchangeText[]>;
  readRecording(...blobAndEncoding: Args<'readRecording'>): Promise<string>;
  /** The loopback URL of Playwright's viewer for this trace. `launch` also opens it in the default browser. */
  openTrace(...options: Args<'openTrace'>): Promise<string>;
  /** Runs the job's snapshot again. Returns the new job's id as soon as there is one. */
  replayJob(...options: Args<'replayJob'>): Promise<string>;
}
