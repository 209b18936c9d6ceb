// What each stage of the fix pipeline reports.
import { z } from 'zod';
import type { Ending } from './race.ts';

export const FixStage = z.enum(['analyse', 'fix', 'tests', 'audit', 'validate', 'review']);
export type FixStage = z.infer<typeof FixStage>;

/** Models by stage. A stage that is not listed uses the pipeline's default model. */
export const StageModels = z.partialRecord(FixStage, z.string());
export type StageModels = z.infer<typeof StageModels>;

export const FixOutcome = z.enum(['approved', 'manual_test', 'blocked', 'out_of_tries']);
export type FixOutcome = z.infer<typeof FixOutcome>;

const prose = z.string().trim().min(1).max(4000);

export const Priority = z.enum(['P1', 'P2', 'P3']);
export type Priority = z.infer<typeof Priority>;

export const Analysis = z.object({
  root_cause: prose,
  hypotheses: z
    .array(
      z.object({ hypothesis: prose, outcome: z.enum(['confirmed', 'ruled_out', 'open']), evidence: prose }),
    )
    .min(1)
    .max(20),
  affected_files: z.array(prose).min(1).max(50),
  risk: z.enum(['isolated', 'moderate', 'broad']),
  plan: z
    .array(z.object({ priority: Priority, check: prose }))
    .min(1)
    .max(12),
});
export type Analysis = z.infer<typeof Analysis>;

export interface FixReport {
  summary: string;
  changed: string[];
  /** The lint and type checks that the host has. */
  commands: string[];
  /** The problems of each try. The last list is empty if that try passed. */
  tries: string[][];
}

export interface TestsReport {
  /** The suite's tests that fail before the fix and pass after it, with no test added. */
  coveredBy: string[];
  summary: string;
  written: string[];
}

export type AuditRule =
  | 'mocks_code_under_test'
  | 'asserts_only_calls'
  | 'asserts_nothing'
  | 'mocks_boundary'
  | 'fakes_data_between_steps'
  | 'not_audited';

export interface AuditFinding {
  rule: AuditRule;
  blocks: boolean;
  file: string;
  line: number;
  code: string;
}

export interface AuditReport {
  /** The findings in the current tests. */
  findings: AuditFinding[];
  /** The blocking findings that led to each rewrite. */
  rewrites: AuditFinding[][];
}

export interface ValidationStep {
  priority: Priority;
  check: string;
  how: 'suite' | 'command' | 'checks' | 'manual';
  command?: string;
  result: 'passed' | 'failed' | 'not_run';
  /** Whether it failed before the fix, and so shows that the fix did something. */
  failedBefore: boolean;
  detail: string;
}

export interface Validation {
  steps: ValidationStep[];
  confidence: 'high' | 'medium' | 'low';
  /** Why the confidence is not higher. */
  because: string[];
  /** Why a person has to test it. */
  manual: string[];
}

export const Review = z.object({ verdict: z.enum(['approve', 'refuse']), feedback: prose });
export type Review = z.infer<typeof Review>;

/** One pass through the pipeline, with the reports of the stages that it reached. */
export interface PipelinePass {
  analyse?: Analysis;
  fix?: FixReport;
  tests?: TestsReport;
  audit?: AuditReport;
  validate?: Validation;
  review?: Review;
}

export interface FixRun {
  outcome: FixOutcome | Ending;
  message: string;
  passes: PipelinePass[];
  models: Record<FixStage, string>;
  dir: string;
  files: string[];
  settledUsd: number;
  reservedUsd: number;
  job: string;
  /** The stopped jobs that this one continued, if any. The passes and the spend include theirs. */
  resumedJobs?: string[];
}
