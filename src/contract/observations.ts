import { z } from 'zod';
import { Outcome } from './events.ts';
import { TestName } from './host.ts';
import { RecordReplay } from './record.ts';

export const TestResult = TestName.extend({ outcome: Outcome, message: z.string().optional() });
export type TestResult = z.infer<typeof TestResult>;

export const SuiteRun = z.object({
  tests: z.array(TestResult),
  /** Failures that belong to no test: a file that does not load, a parent's own assertion. */
  faults: z.array(z.string()),
  /** Installed packages, and the suite's data and unnamed files, that were changed in the copy. */
  rewritten: z.array(z.string()).optional(),
  /** The ids of baseline tests that were each about a source file which this tree lacks. */
  gone: z.array(z.string()).optional(),
  /** Why a suite gave no results, with the end of its output. Only shown to the user: no verdict depends on it. */
  silence: z.string().optional(),
});
export type SuiteRun = z.infer<typeof SuiteRun>;

export const HttpMessage = z.object({
  headers: z.record(z.string(), z.union([z.string(), z.array(z.string()), z.undefined()])),
  /** Base64 of the start of the body: 64 KiB of it in a check's traffic. */
  body: z.string(),
  /** The length of the whole body. */
  bytes: z.number(),
});
export type HttpMessage = z.infer<typeof HttpMessage>;

/** One recorded request. It has no reply if the connection broke. */
export const Exchange = z.object({
  method: z.string(),
  url: z.string(),
  request: HttpMessage,
  reply: HttpMessage.extend({ status: z.number() }).optional(),
  /** The app ended the connection while the check was still waiting. */
  dropped: z.boolean().optional(),
});
export type Exchange = z.infer<typeof Exchange>;

export const CheckResult = z.object({
  id: z.string(),
  outcome: Outcome,
  /** Messages without their code frames. */
  errors: z.array(z.object({ message: z.string(), assertion: z.boolean() })),
  /** The app's 5xx statuses during this check and its round's `beforeAll` hooks. A dropped connection is 0. */
  serverErrors: z.array(z.number()),
});
export type CheckResult = z.infer<typeof CheckResult>;

/** Everything observed on one copy. */
export const Observations = z.object({
  /** The failure that stopped the copy early, if any. */
  failure: z
    .object({
      code: z.enum([
        'install_failed',
        'build_failed',
        'start_failed',
        'over_limit',
        'test_not_run',
        'timeout',
      ]),
      message: z.string(),
    })
    .optional(),
  suite: SuiteRun.optional(),
  rounds: z.array(z.array(CheckResult)),
  /** A case's record is replayed on a copy that has passed every check in every round. */
  record: RecordReplay.optional(),
});
export type Observations = z.infer<typeof Observations>;
