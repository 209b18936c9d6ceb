// The seam between planning copies and running them. Only JSON crosses it: large things are named by their hashes.
import { z } from 'zod';
import { Check } from '../../../contract/case.ts';
import { Environment, type JobEvent } from '../../../contract/events.ts';
import { Sha256Hex } from '../../../contract/fields.ts';
import { HostTimings, SuiteSelection } from '../../../contract/host.ts';
import { Observations } from '../../../contract/observations.ts';
import type { Blobs } from '../../core/index.ts';

/** Resolves the hashes in a request. */
export type ContentStore = Pick<Blobs, 'get' | 'getTree'>;

/** A `BuildInput` with tree ids in place of trees. */
export const BuildRequest = z.object({
  tree: Sha256Hex,
  saveCacheAs: z.enum(['clean', 'buggy']).optional(),
  get reuseCacheFrom() {
    return BuildRequest.optional();
  },
});
export type BuildRequest = z.infer<typeof BuildRequest>;

/** What loading a set of checks takes. An executor may share its runners among requests that agree in all of this. */
export const ChecksRequest = z.object({
  /** The hash of the host file's text, and the id of the clean tree. */
  host: z.object({ file: Sha256Hex, tree: Sha256Hex }),
  /** The id of the tree of check files. */
  checks: Sha256Hex,
  /** About how many rounds one runner will serve. Playwright declares them all as it starts. */
  roundsPerRunner: z.number(),
  cold: z.boolean(),
  trace: z.boolean(),
});
export type ChecksRequest = z.infer<typeof ChecksRequest>;

/** What to do on a copy. With nothing asked for, the copy is only built, migrated and seeded. */
export const CopySteps = z.object({
  rounds: z.number(),
  suite: z.boolean(),
  /** Limits the suite to these tests. */
  selection: SuiteSelection.optional(),
  /** Runs the host's lint and type checks. */
  lint: z.boolean().optional(),
  /** Replays the record among the check files, if there is one and every check has passed. */
  record: z.boolean().optional(),
  /** Replays the record before all else, and runs nothing more if a reply differs twice. */
  recordFirst: z.boolean().optional(),
  /** Stops after the first round in which a check does not pass. Any copy stops after a timeout. */
  untilFailure: z.boolean().optional(),
  /** Uses a runner in which no check has run. A check that only counts rounds gives the same result on two such copies. */
  freshRunner: z.boolean().optional(),
  /** Runs the suite after the rounds, so that a check cannot tell from the wait that this copy has a suite run. */
  suiteLast: z.boolean().optional(),
});
export type CopySteps = z.infer<typeof CopySteps>;

export const CopyRequest = ChecksRequest.extend({
  id: z.string(),
  build: BuildRequest,
  steps: CopySteps,
  /** The hash of the baseline's JSON. */
  baseline: Sha256Hex.optional(),
  /** The time limits scale from these, where the host file gives none. */
  timings: HostTimings.optional(),
  buildCacheSalt: z.string().optional(),
});
export type CopyRequest = z.infer<typeof CopyRequest>;

/** Why an executor has no observations to give. A failure of the tree's own is an observation, and no fault. */
export const ExecutorFault = z.discriminatedUnion('kind', [
  /** `fromWithin` is true if what ran in the container ended it, and false if the engine or someone outside did. */
  z.object({ kind: z.literal('container_lost'), message: z.string(), fromWithin: z.boolean() }),
  /** A disk filled, or the engine failed. */
  z.object({ kind: z.literal('machine_failure'), message: z.string() }),
  /** The machine lacks or refuses something, such as a browser or a port. */
  z.object({ kind: z.literal('machine_error'), message: z.string() }),
  z.object({ kind: z.literal('input_error'), message: z.string() }),
]);
export type ExecutorFault = z.infer<typeof ExecutorFault>;

/** What one round left beside its results. The hashes name blobs in the job's store. No verdict rests on any of it. */
export const RoundRecording = z.object({
  /** What the app printed in the round. */
  log: Sha256Hex.optional(),
  checks: z.array(
    z.object({
      id: z.string(),
      ms: z.number(),
      /** The check's requests and replies, as a JSON list of `Exchange`. */
      traffic: Sha256Hex.optional(),
      screenshots: z.array(Sha256Hex).optional(),
      trace: Sha256Hex.optional(),
    }),
  ),
});
export type RoundRecording = z.infer<typeof RoundRecording>;

/** What one lint or type check said of a tree. It is advice: no verdict of qualification rests on it. */
export const LintRun = z.object({
  command: z.string(),
  /** Absent if the command timed out. */
  passed: z.boolean().optional(),
  lines: z.array(z.string()),
});
export type LintRun = z.infer<typeof LintRun>;

/** Everything that one copy showed. */
export const CopyObservations = Observations.extend({
  /** One for each of `rounds`. */
  recordings: z.array(RoundRecording),
  lint: z.array(LintRun).optional(),
  /** The copy's slowest start and slowest suite. */
  timings: HostTimings,
  environment: Environment,
});
export type CopyObservations = z.infer<typeof CopyObservations>;

export const CopyResult = z.union([
  z.object({ id: z.string(), fault: ExecutorFault }),
  z.object({ id: z.string(), observations: CopyObservations }),
]);
export type CopyResult = z.infer<typeof CopyResult>;

export const ListedCheck = Check.omit({ detects: true });
export type ListedCheck = z.infer<typeof ListedCheck>;

export const ChecksResult = z.union([
  z.object({ fault: ExecutorFault }),
  /** The check files did not load. */
  z.object({ failure: Observations.shape.failure.unwrap() }),
  z.object({ checks: z.array(ListedCheck) }),
]);
export type ChecksResult = z.infer<typeof ChecksResult>;

export interface CopyHooks {
  signal: AbortSignal;
  /** Called once the copy has a core. */
  onStart: () => void;
  /** Progress, for the journal. A caller learns what the copy showed from the result alone. */
  onEvent: (event: JobEvent) => void;
}

/** Runs copies somewhere. Its methods reject only when the signal aborts, or on a defect of the lab's. */
export interface CopyExecutor {
  /** How many copies it can run at a time. */
  readonly capacity: number;
  listChecks(request: ChecksRequest, signal: AbortSignal): Promise<ChecksResult>;
  run(request: CopyRequest, hooks: CopyHooks): Promise<CopyResult>;
  /** Ends the runners that it has kept warm. */
  close(): Promise<void>;
}
