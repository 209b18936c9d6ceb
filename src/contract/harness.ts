import { z } from 'zod';
import { Advice, Score } from './advice.ts';

/** From worst to best. An `undecided` harness could not be run on this machine, and has no score. */
export const HarnessVerdict = z.enum(['undecided', 'broken', 'needs-improvement', 'production-ready']);
export type HarnessVerdict = z.infer<typeof HarnessVerdict>;

export const HarnessCode = z.enum([
  'toolchain_missing',
  'machine_fault',
  'does_not_compile',
  'harness_crashes',
  'error_not_caught',
  'fails_at_once',
  'hangs',
  'out_of_memory',
  'crash_unexplained',
  'bug_found',
  'check_failed',
  'ignores_input',
  'low_coverage',
  'too_slow',
  'unsteady',
]);
export type HarnessCode = z.infer<typeof HarnessCode>;

export const HarnessReason = z.object({ code: HarnessCode, message: z.string() });
export type HarnessReason = z.infer<typeof HarnessReason>;

/**
 * How a harness uses its input:
 * - `steers`: the input decides which code runs.
 * - `switches`: it only decides whether some fixed work runs.
 * - `compared`: it is compared with values, but never changes what runs.
 * - `length`: only its length matters.
 * - `ignored`: it has no effect.
 */
export const InputUse = z.enum(['steers', 'switches', 'compared', 'length', 'ignored']);
export type InputUse = z.infer<typeof InputUse>;

export const HarnessSettings = z.object({
  project: z.string().min(1).describe('The folder of the project'),
  targets: z.array(z.string().min(1)).optional().describe('Names or files of harnesses; by default all'),
  trialSeconds: z.int().min(1).max(3600).default(30).describe('The length of each trial'),
  out: z.string().min(1).optional().describe("The folder for the two files; by default the project's"),
});
export type HarnessSettings = z.infer<typeof HarnessSettings>;

export const ScoredHarness = z.object({
  name: z.string(),
  /** Relative to the project. */
  file: z.string(),
  engine: z.enum(['jazzer.js', 'cargo-fuzz']),
  verdict: HarnessVerdict,
  ...Advice.shape,
  reasons: z.array(HarnessReason),
  score: Score.nullable(),
  /** Measurements from stages that were not reached are absent. */
  measured: z
    .object({
      runs: z.number(),
      runsPerSecond: z.number(),
      /** libFuzzer's `cov`, after the first run and after the trial. */
      firstEdges: z.number(),
      lastEdges: z.number(),
      inputUse: InputUse,
      /** The share of edges that behave alike whenever one input is run again. */
      steadyShare: z.number(),
    })
    .partial(),
  crash: z
    .object({ message: z.string(), place: z.string().optional(), inputBase64: z.string().optional() })
    .optional(),
});
export type ScoredHarness = z.infer<typeof ScoredHarness>;

/** `harness-evaluation.json` */
export const HarnessEvaluation = z.object({
  version: z.literal(1),
  project: z.string(),
  /** The worst verdict among its harnesses. */
  verdict: HarnessVerdict,
  trialSeconds: z.number(),
  harnesses: z.array(ScoredHarness),
  warnings: z.array(z.string()),
  files: z.array(z.string()),
  job: z.string(),
});
export type HarnessEvaluation = z.infer<typeof HarnessEvaluation>;
