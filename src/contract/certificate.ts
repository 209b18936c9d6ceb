import { z } from 'zod';
import { Sha256Hex } from './fields.ts';
import { NearMissCounts } from './record.ts';

/**
 * The export folder's format. An export has the lowest that can grade it: 2 if its case has a record, which a reader of
 * format 1 would pass over, and so resolve wrong fixes.
 */
export const ExportFormat = z.literal([1, 2]);
export const NEWEST_EXPORT_FORMAT = Math.max(...ExportFormat.values);

const count = z.number().int().nonnegative();

export const TreeIds = z.object({ clean: Sha256Hex, buggy: Sha256Hex, case: Sha256Hex });
export type TreeIds = z.infer<typeof TreeIds>;

export const CertifiedCopy = z.object({
  /** The state and a number: `buggy 2`, `stub 1`. */
  name: z.string(),
  state: z.string(),
  /** Only probes have it. */
  madeByLab: z.boolean().optional(),
  /** The rounds that really ran. */
  rounds: count,
  /** Counts over the baseline's tests. Empty if the suite did not run on this copy. */
  suiteRuns: z.array(z.object({ passed: count, failed: count, notRun: count })),
  /** A `SuiteScope`. Absent on a fixed copy that leaves the suite to another, and in earlier releases' certificates. */
  suiteScope: z.string().optional(),
  /** For each check, how many rounds ended each way. */
  checks: z.array(
    z.object({ name: z.string(), passed: count, failed: count, timedOut: count, skipped: count }),
  ),
  /** The installs and builds that this copy reused instead of running. */
  reused: z.array(z.object({ phase: z.string(), from: z.string() })),
});
export type CertifiedCopy = z.infer<typeof CertifiedCopy>;

/** Why the clean behavior is the right one. */
export const INTENT_WORDS = {
  documented: "the app or the case's author says why the clean behavior is the right one",
  crash: 'the bug makes the app fail',
  data_loss: 'the bug loses data',
  history: "the bug undoes a fix from the app's history",
  approved: 'a person decided that the clean behavior is the right one',
  unconfirmed: 'unconfirmed: nobody has shown that the clean behavior is the right one',
} as const;
export type Intent = keyof typeof INTENT_WORDS;

/** The prefixes of the lines in a walked case's `expected_because`. */
export const WALKED_INTENT = {
  crash: 'With the change, the app fails with',
  data_loss: 'Data is lost: with the change,',
  history: 'The change undoes the fix in commit',
  unconfirmed: 'Intent unconfirmed',
} as const;

/**
 * The predicate of the signed statement. Later releases may add fields, states, phases and sandboxes without changing
 * the format's version, so unknown fields are dropped and those names are plain strings.
 */
export const Certificate = z.object({
  format: ExportFormat,
  verdict: z.literal('qualified'),
  profile: z.literal('admission'),
  /** Null when it would give away a check or a changed file. */
  title: z.string().nullable(),
  host: z.string(),
  trees: TreeIds,
  /** Named `check 1`, `check 2` and so on, in the order of the grader bundle's manifest. */
  checks: z.array(z.object({ name: z.string(), role: z.enum(['detects', 'control']) })),
  copies: z.array(CertifiedCopy),
  /** Only a case with a record has it. `copies` replayed all of it and matched. */
  record: z.object({ scenarios: count, copies: count, nearMisses: NearMissCounts.optional() }).optional(),
  baseline: z.object({
    passed: count,
    /** A name is null when it would give away a check or a changed file. */
    setAside: z.array(z.object({ name: z.string().nullable(), why: z.string() })),
    /** The number of failures on clean code that belong to no test, such as a file that does not load. */
    faults: count,
    /** Whether the baseline was taken by an earlier job. */
    reused: z.boolean(),
  }),
  /** Whether the suite ran with a browser. */
  browser: z.boolean(),
  environment: z.object({
    sandbox: z.string(),
    platform: z.string(),
    tools: z.record(z.string(), z.string()),
  }),
  /** Every model that was called to make the case, in any lane. `id` is its provider's name for it. */
  models: z.array(
    z.object({
      name: z.string(),
      id: z.string().optional(),
      /** The model's roles in making the case. In a race, only its roles in the winning lane. */
      roles: z.array(z.string()).optional(),
      calls: count.optional(),
      usd: z.number().optional(),
    }),
  ),
  /** Present only if a race delivered the case. */
  race: z
    .object({
      lanes: count,
      totalMs: count,
      /** The winning lane's tries. */
      tries: z.array(z.object({ stage: z.string(), reasons: z.array(z.string()), score: count, ms: count })),
      /** Reserved for the race's calls of unknown cost, in addition to `spendUsd`. */
      uncertainUsd: z.number().nonnegative(),
      /** Whether the case's files have changed since the race delivered them. */
      edited: z.boolean(),
    })
    .optional(),
  timings: z.object({
    startedAt: z.iso.datetime(),
    totalMs: count,
    /** Summed over the copies, which run side by side. */
    phasesMs: z.record(z.string(), count),
  }),
  spendUsd: z.number().nonnegative(),
  /** Reserved for all calls of unknown cost, in the race and in other jobs, in addition to `spendUsd`. */
  uncertainUsd: z.number().nonnegative().optional(),
  /** An `Intent`. Earlier releases wrote neither this field nor `earlierRejections`. */
  intent: z.string().optional(),
  /** Earlier runs that found a fault in this exact case, oldest first. */
  earlierRejections: z
    .array(z.object({ verdict: z.string(), profile: z.string(), reasons: z.array(z.string()) }))
    .optional(),
  /** Whether a person approved the report. */
  reportApproved: z.boolean(),
  /**
   * The result of a web search for the report's phrases: `match`, `clear` or `not_checked`. Absent if there was no
   * search.
   */
  wording: z.object({ outcome: z.string(), checkedAt: z.iso.datetime() }).optional(),
  caveats: z.array(z.string()),
  /** The digest of certificate.html. */
  page: z.object({ sha256: Sha256Hex }),
});
export type Certificate = z.infer<typeof Certificate>;
