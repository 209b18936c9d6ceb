import { z } from 'zod';
import type { ProbeKind } from './case.ts';
import { Sha256Hex } from './fields.ts';
import { StageModels } from './fix.ts';
import { Ending } from './race.ts';
import { Grade } from './verdict.ts';

const usd = z.number().min(0).max(100_000);

/** What holds for each attempt. */
export const AttemptLimits = z.object({
  /** Calls to a model. */
  steps: z.int().min(1).max(10_000).default(100),
  minutes: z.number().positive().max(10_000).default(30),
  attemptBudgetUsd: usd.optional(),
});
export type AttemptLimits = z.infer<typeof AttemptLimits>;

/** What the user chooses for an evaluation. */
export const EvaluationSettings = AttemptLimits.extend({
  /** Qualified cases, exports, or folders of either. */
  cases: z.array(z.string()).min(1),
  /** A name in settings.yaml, or `agent:name`. */
  models: z.array(z.string()).default([]),
  stages: StageModels.default({}),
  /** Files in SWE-bench's form. */
  predictions: z.array(z.string()).default([]),
  /** Folders of Harbor's jobs. */
  harbor: z.array(z.string()).default([]),
  attempts: z.int().min(1).max(1000).default(1),
  budgetUsd: usd.default(0),
  key: z.string().optional(),
  /** Starts anew, although the same evaluation is unfinished. */
  fresh: z.boolean().optional(),
});
export type EvaluationSettings = z.infer<typeof EvaluationSettings>;

export const EvaluatedCase = z.object({
  /** Its `instance_id` in SWE-bench's form, and its task's name in Harbor. */
  id: z.string(),
  name: z.string(),
  title: z.string(),
  /** The shape that gives its bug, or else its kind. */
  shape: z.string(),
  /** The workspace's copy of its export, by the folder's name. */
  export: z.string(),
  /** Its folder, unless it was given as an export. */
  dir: z.string().optional(),
});
export type EvaluatedCase = z.infer<typeof EvaluatedCase>;

export const EvaluationPlan = z.object({
  cases: z.array(EvaluatedCase),
  /** Those that the lab runs. `setup` is all that makes one what it is: its agent, and its models' ids and settings. */
  solvers: z.array(z.object({ name: z.string(), setup: z.record(z.string(), z.string()) })),
  stages: StageModels,
  attempts: z.number(),
  limits: AttemptLimits,
  budgetUsd: usd,
});
export type EvaluationPlan = z.infer<typeof EvaluationPlan>;

export const Attempt = z.object({
  /** From 1, within its evaluation. */
  id: z.number(),
  case: z.string(),
  solver: z.string(),
  /** An `error` is no fault of the solver's, and counts in no rate. */
  outcome: z.enum(['resolved', 'unresolved', 'error', 'pending']),
  /** Why the solver stopped. Null until it has. */
  ending: z.enum([...Ending.options, 'submitted', 'wrecked', 'capture_failed']).nullable(),
  message: z.string(),
  /** Whether the solver's patch is whole, and so may be graded. */
  isSolved: z.boolean(),
  /** The blob of its changes to the source and the tests. */
  patch: Sha256Hex.nullable(),
  /** Its newest grading. */
  grade: Grade.nullable(),
  /** What the solver took, without the grading. Null where it is not known. */
  ms: z.number().nullable(),
  /** Where its transcript and its spend are. */
  job: z.string().nullable(),
  lane: z.string(),
  /** What another tool says of an attempt that it ran. */
  given: z.object({ from: z.string(), usd: z.number().optional(), reward: z.number().optional() }).optional(),
  /** An error whose place a later attempt has taken. */
  replacedBy: z.number().optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** `heldUsd` is what calls of unknown cost may add. */
export type PricedAttempt = Attempt & { usd: number | null; heldUsd: number };

/** A share, and its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** The attempts of one solver: all of them, those on one shape, or those on one case. */
export interface SolverSummary {
  solver: string;
  shape?: string;
  case?: string;
  /** Those with a graded attempt. */
  cases: number;
  /** Graded ones. */
  attempts: number;
  resolved: number;
  errors: number;
  pending: number;
  /** Null until an attempt is graded. */
  solveRate: Estimate | null;
  /** Each over the cases that have k graded attempts. */
  passAt: (Estimate & { k: number; cases: number })[];
  /** Of all its attempts, errors too. Null if the cost of none is known. */
  usd: number | null;
  heldUsd: number;
  /** Means over the graded attempts. */
  meanUsd: number | null;
  meanSeconds: number | null;
}

export interface Evaluation extends EvaluationPlan {
  id: string;
  /** `complete` once every attempt is graded. */
  outcome: 'complete' | 'incomplete' | 'running';
  /** Why the newest job stopped early, if it did. */
  stopped: string | null;
  startedAt: number;
  byModel: SolverSummary[];
  byShape: SolverSummary[];
  byCase: SolverSummary[];
  results: PricedAttempt[];
  warnings: string[];
  settledUsd: number;
  reservedUsd: number;
  /** Oldest first. */
  jobs: string[];
}

export interface EvaluationRow extends Pick<Evaluation, 'id' | 'outcome' | 'startedAt'> {
  cases: number;
  solvers: string[];
  resolved: number;
  attempts: number;
}

/** An attempt that has become a probe. A case of the catalog gets it in a copy. */
export interface NewProbe {
  kind: ProbeKind;
  file: string;
  /** The case's folder. */
  case: string;
  isCopy: boolean;
}

/** How each solver has fared on a case. It is empty until one has been graded there. */
export type Difficulty = { solver: string; resolved: number; attempts: number }[];
