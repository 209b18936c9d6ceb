import { z } from 'zod';
import { Check, State } from './case.ts';
import { Sha256Hex } from './fields.ts';
import { FixOutcome, FixStage } from './fix.ts';
import { AgentRole, Usage } from './model.ts';
import { Ending, RacePlan, TryStage, Try } from './race.ts';
import { Candidate, Traffic } from './walk.ts';

export const JobKind = z.enum([
  'baseline',
  'qualify',
  'grade',
  'replay',
  'harness',
  'race',
  'connection',
  'walk',
  'probes',
  'strengthen',
  'intent',
  'design',
  'spec',
  'harvest',
  'report',
  'reproduce',
  'evaluate',
  'fix',
  'hunt',
  'recheck',
  'finding_case',
]);
export type JobKind = z.infer<typeof JobKind>;

/**
 * What stands for the suite on a copy: a run of all of it, a run of the tests that reach the changed code, the map's
 * finding that no test does, or the baseline's runs on the same tree.
 */
export const SuiteScope = z.enum(['whole', 'selection', 'unreached', 'baseline']);
export type SuiteScope = z.infer<typeof SuiteScope>;

export const PlannedCopy = z.object({
  /** `clean`, `buggy 2`, or a probe's file name without `.patch`. */
  id: z.string(),
  state: State,
  rounds: z.number(),
  /** Whether any of the suite runs. */
  suite: z.boolean(),
  /** If absent, `suite` means all of it. */
  suiteScope: SuiteScope.optional(),
});
export type PlannedCopy = z.infer<typeof PlannedCopy>;

export const Phase = z.enum(['install', 'build', 'prepare', 'start', 'suite', 'round']);
export type Phase = z.infer<typeof Phase>;

export const Outcome = z.enum(['passed', 'failed', 'timedOut', 'skipped']);
export type Outcome = z.infer<typeof Outcome>;

/** The environment in which a job's copies ran. */
export const Environment = z.object({
  sandbox: z.enum(['local', 'docker']),
  platform: z.string(),
  /** Versions by name: bugwalk, node, playwright, browser and so on. */
  tools: z.record(z.string(), z.string()),
});
export type Environment = z.infer<typeof Environment>;

/** A lane is one agent's work: in a race, an evaluation or the fix pipeline. */
export const LaneStage = z.enum([...TryStage.options, ...FixStage.options, 'solving', 'grading']);
export type LaneStage = z.infer<typeof LaneStage>;

export const LaneEnding = z.enum([
  ...Ending.options,
  ...FixOutcome.options,
  'resolved',
  'unresolved',
  'error',
]);
export type LaneEnding = z.infer<typeof LaneEnding>;

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const copy = z.string();
const lane = z.string();
/** Identifies one conversation in a lane: its role, followed by a number from the second conversation on. */
const agent = z.string();

/** Most `Sha256Hex` fields are ids in the blob store. */
export const JobEvent = z.discriminatedUnion('type', [
  event('environment', Environment.shape),
  /** A later plan adds copies to the earlier ones. */
  event('plan', { copies: z.array(PlannedCopy), checks: z.array(Check) }),
  event('note', { level: z.enum(['info', 'warning']), text: z.string() }),
  event('copy_started', { copy }),
  event('phase_started', { copy, phase: Phase, round: z.number().optional() }),
  event('phase_ended', {
    copy,
    phase: Phase,
    round: z.number().optional(),
    ok: z.boolean(),
    ms: z.number(),
    log: Sha256Hex.optional(),
  }),
  /** This copy reused something instead of making it again. */
  event('reused', {
    copy,
    phase: z.enum(['install', 'build', 'build cache', 'runner']),
    from: z.enum(['cache', 'lab', "lab's machine", 'clean build', 'buggy build', 'copy before']),
  }),
  /** Counts over the baseline's tests, or over all tests while a baseline is being taken. */
  event('suite_ran', { copy, passed: z.number(), failed: z.number(), notRun: z.number(), tests: Sha256Hex }),
  event('check_ran', {
    copy,
    round: z.number(),
    check: z.string(),
    outcome: Outcome,
    ms: z.number(),
    /** The first error's own message. */
    message: z.string().optional(),
    /** The check's requests and replies, as a JSON list of `Exchange`. */
    traffic: Sha256Hex.optional(),
    /** A JPEG of each page that was open at the check's end. Only some rounds take them. */
    screenshots: z.array(Sha256Hex).optional(),
    /** Playwright's trace.zip. Only a replay records one. */
    trace: Sha256Hex.optional(),
  }),
  /** `mismatch` words the first reply that differed, if one did. */
  event('record_replayed', { copy, matched: z.number(), ms: z.number(), mismatch: z.string().optional() }),
  /** A copy is `dropped` when an earlier stage has already decided the verdict, or the job was stopped. */
  event('copy_ended', {
    copy,
    status: z.enum(['ran', 'failed', 'dropped']),
    observations: Sha256Hex.optional(),
  }),
  /** The time that this job's clock had counted against the time limit when the lane made progress. */
  event('time_used', { lane, ms: z.number() }),
  /** State that a later job needs to resume the work. It replaces any earlier checkpoint with its name. */
  event('checkpoint', { name: z.string(), state: Sha256Hex }),
  /** `tree` is the id of the files that the job wrote as its result. A job that resumes the work may replace them. */
  event('result_written', { tree: Sha256Hex }),
  event('race_planned', { title: z.string(), tries: z.number(), ...RacePlan.shape }),
  /** `title` says which attempt of an evaluation it is. */
  event('lane_started', { lane, title: z.string().optional() }),
  /** `job` is the qualification or the grading that runs this stage. */
  event('lane_stage', { lane, try: z.number(), stage: LaneStage, job: z.string().optional() }),
  /** `tools` is the JSON of the definitions that the model is given. */
  event('agent_started', {
    lane,
    agent,
    role: AgentRole,
    model: z.string(),
    modelId: z.string(),
    tools: Sha256Hex,
  }),
  /**
   * `message` is the JSON of a `ChatMessage`. A model's message also has `call`: its ledger entry, and that entry's
   * amount so far.
   */
  event('message', {
    lane,
    agent,
    message: Sha256Hex,
    summary: z.string(),
    call: z.object({ entry: z.number(), micros: z.number(), usage: Usage.optional() }).optional(),
  }),
  /** An agent's patch to the app, recorded whenever it changes. */
  event('edit', { lane, patch: Sha256Hex }),
  event('try_ended', { lane, ...Try.shape }),
  /** What a stage of the fix pipeline found, or what a command-line agent printed. */
  event('lane_report', { lane, title: z.string(), text: Sha256Hex }),
  event('lane_ended', { lane, ending: LaneEnding, message: z.string() }),
  /**
   * A later walk reuses this walk's screening if its `sites` key is the same, and all of its results if its `cases` key
   * is.
   */
  event('walk_planned', {
    host: Sha256Hex,
    count: z.number(),
    seed: z.string(),
    out: z.string(),
    keys: z.object({ sites: Sha256Hex, cases: Sha256Hex }),
  }),
  event('traffic_learnt', Traffic.shape),
  /** Each candidate replaces the earlier record with the same id. */
  event('candidates', { candidates: z.array(Candidate) }),
]);
export type JobEvent = z.infer<typeof JobEvent>;

/** An event as the journal holds it. `seq` rises within a job; `at` is in milliseconds since 1970. */
export type Entry = JobEvent & { seq: number; at: number };

export const Job = z.object({
  id: z.string(),
  kind: JobKind,
  /** The case's folder, the host's name, the export's folder or the spec's file. */
  subject: z.string(),
  status: z.enum(['running', 'finished', 'failed', 'interrupted']),
  startedAt: z.number(),
  endedAt: z.number().nullable(),
  /** For a finished job, the command's result, such as a `Qualification` or a `Grade`. For a failed job, `{error}`. */
  result: z.unknown(),
});
export type Job = z.infer<typeof Job>;
