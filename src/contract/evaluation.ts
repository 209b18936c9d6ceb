import { z } from 'zod';
import type { ProbeKind } from './case.ts';
import { Sha256Hex } from './fields.ts';
import { StageModels } from './fix.ts';
import { Ending } from './race.ts';
import { Grade } from './verdict.ts';

const usd = z.number().min(0).max(100_000);

/** The limits on each attempt. */
export const AttemptLimits = z.object({
  /** The maximum number of calls to a model. */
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
  /** Starts a new evaluation even if an identical one is unfinished. */
  fresh: z.boolean().optional(),
});
export type EvaluationSettings = z.infer<typeof EvaluationSettings>;

export const EvaluatedCase = z.object({
  /** Its `instance_id` in SWE-bench's form, and its task's name in Harbor. */
  id: z.string(),
  name: z.string(),
  title: z.string(),
  /** The shape of its bug, or else its kind. */
  shape: z.string(),
  /** The folder name of the workspace's copy of its export. */
  export: z.string(),
  /** Its folder, unless it was given as an export. */
  dir: z.string().optional(),
});
export type EvaluatedCase = z.infer<typeof EvaluatedCase>;

export const EvaluationPlan = z.object({
  cases: z.array(EvaluatedCase),
  /** The solvers that the lab runs itself. `setup` identifies a solver: its agent, and its models' ids and settings. */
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
  /** An `error` is not the solver's fault, and is left out of all rates. */
  outcome: z.enum(['resolved', 'unresolved', 'error', 'pending']),
  /** Why the solver stopped. Null while it has not. */
  ending: z.enum([...Ending.options, 'submitted', 'wrecked', 'capture_failed']).nullable(),
  message: z.string(),
  /** Whether the solver's patch is complete, and so can be graded. */
  isSolved: z.boolean(),
  /** The blob of its changes to the source and the tests. */
  patch: Sha256Hex.nullable(),
  /** Its newest grading. */
  grade: Grade.nullable(),
  /** The solver's time, without grading. Null if unknown. */
  ms: z.number().nullable(),
  /** The job and lane that hold its transcript and its spend. */
  job: z.string().nullable(),
  lane: z.string(),
  /** For an attempt that another tool ran: what that tool reported. */
  given: z.object({ from: z.string(), usd: z.number().optional(), reward: z.number().optional() }).optional(),
  /** If this attempt was an error and was retried, the id of the new attempt. */
  replacedBy: z.number().optional(),
});
export type Attempt = z.infer<typeof Attempt>;

/** `heldUsd` is reserved for calls of unknown cost, which may add that much. */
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
  /** The number of cases with a graded attempt. */
  cases: number;
  /** The number of graded attempts. */
  attempts: number;
  resolved: number;
  errors: number;
  pending: number;
  /** Null until an attempt is graded. */
  solveRate: Estimate | null;
  /** pass@k for each k, over the cases that have at least k graded attempts. */
  passAt: (Estimate & { k: number; cases: number })[];
  /** The cost of all attempts, including errors. Null if no attempt's cost is known. */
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

/** A probe made from an attempt. A catalog case is copied first, and the probe is added to the copy. */
export interface NewProbe {
  kind: ProbeKind;
  file: string;
  /** The case's folder. */
  case: string;
  isCopy: boolean;
}

/** Each solver's results on a case. Empty until an attempt on the case has been graded. */
export type Difficulty = { solver: string; resolved: number; attempts: number }[];
