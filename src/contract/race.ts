import { z } from 'zod';
import { Advice } from './advice.ts';
import { listOf, text } from './fields.ts';

export const IdeaScope = z.enum(['qualified_before', 'not_measured', 'out_of_scope']);
export type IdeaScope = z.infer<typeof IdeaScope>;

/** `spec.yaml`: the bug that a race is to build. */
export const Spec = z.strictObject({
  version: z.literal(1),
  /** An added host's name, or a folder relative to this file. */
  host: text,
  title: text,
  /** What a user would see go wrong. */
  behavior: text,
  where: listOf(text).optional(),
  why_tests_miss: text.optional(),
  checks: listOf(text).optional(),
  sources: listOf(z.union([text, z.object({ url: text, title: text.optional() })])).optional(),
  /** What a fix must do to count. */
  grading_rule: text.optional(),
  kind: text.optional(),
  standing: IdeaScope.optional(),
  /** The job that wrote it. */
  design: text.optional(),
  /** False until a person has accepted what the designer wrote. */
  accepted: z.boolean().optional(),
});
export type Spec = z.infer<typeof Spec>;

/** What the user chooses for a race. */
export const RaceSettings = z.object({
  /** One for each lane: a name in settings.yaml, or `agent:name` for a command-line agent that uses that model. */
  models: z.array(z.string()).min(1).max(16),
  /** The model that writes the probes and acts as referee in every lane. By default, each lane uses its own model. */
  probeModel: z.string().optional(),
  /** Adds a lane that uses the walk instead of a model. */
  walk: z.boolean().optional(),
  budgetUsd: z.number().min(0).max(100_000),
  laneBudgetUsd: z.number().min(0).max(100_000).optional(),
  tries: z.number().int().min(1).max(20).default(3),
  /** The maximum number of calls to a model in each lane. */
  steps: z.number().int().min(1).max(10_000).default(150),
  minutes: z.number().positive().max(10_000).default(60),
  out: z.string().optional(),
  /** Starts anew, even if the same race is unfinished. */
  fresh: z.boolean().optional(),
});
export type RaceSettings = z.infer<typeof RaceSettings>;

/** The plan shown before a race starts. `dir` is the folder that the case will be written to. */
export const RacePlan = z.object({
  lanes: z.array(z.object({ name: z.string(), capUsd: z.number() })),
  maxUsd: z.number(),
  warnings: z.array(z.string()),
  dir: z.string(),
});
export type RacePlan = z.infer<typeof RacePlan>;

export const TryStage = z.enum(['writing', 'cheap tests', 'quick', 'symptom', 'probes', 'admission']);
export type TryStage = z.infer<typeof TryStage>;

export const Try = z.object({
  number: z.number(),
  accepted: z.boolean(),
  /** The last stage that the try reached. */
  stage: TryStage,
  /** The reason codes come from qualification or from the race itself. The score rates the try's checks. */
  ...Advice.shape,
  /** Where its files are kept. */
  dir: z.string(),
  ms: z.number(),
});
export type Try = z.infer<typeof Try>;

export const Ending = z.enum([
  'won',
  'overtaken',
  'out_of_tries',
  'gave_up',
  'spend_cap',
  'step_cap',
  'time_cap',
  'overrun',
  'no_probes',
  'unconfirmed',
  'provider_fault',
  'agent_fault',
  'lab_fault',
  'cancelled',
  'interrupted',
]);
export type Ending = z.infer<typeof Ending>;

export const LaneResult = z.object({
  name: z.string(),
  ending: Ending,
  message: z.string(),
  tries: z.array(Try),
  ms: z.number(),
  settledUsd: z.number(),
  reservedUsd: z.number(),
});
export type LaneResult = z.infer<typeof LaneResult>;

export const Race = z.object({
  outcome: z.enum(['delivered', 'not_delivered', 'undecided', 'cancelled']),
  /** The delivered case's folder. */
  case: z.string().nullable(),
  winner: z.string().nullable(),
  lanes: z.array(LaneResult),
  /** The maximum cost, as stated before the start. */
  maxUsd: z.number(),
  settledUsd: z.number(),
  reservedUsd: z.number(),
  job: z.string(),
  /** The stopped jobs that this one continued, if any. The tries, times and spend include theirs. */
  resumedJobs: z.array(z.string()).optional(),
});
export type Race = z.infer<typeof Race>;
