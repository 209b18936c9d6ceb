import { z } from 'zod';

/** The record's file in a case's `checks/` folder. docs/record.md describes it. */
export const RECORD_FILE = 'bugwalk-record.json';

/** The key that tells a marker from an object that the app takes or gives. */
export const MARKER = '$bugwalk';

const count = z.int().nonnegative();

/** What the reply to one request must be. A body is given only for JSON, CSV, plain text and the text of a page. */
export const ExpectedReply = z.union([
  z.strictObject({ refused: z.literal(true) }),
  z.strictObject({
    status: z.int(),
    json: z.json().optional(),
    rows: z.json().optional(),
    page: z.json().optional(),
  }),
]);
export type ExpectedReply = z.infer<typeof ExpectedReply>;

/** A request and its expected reply. An input may be a marker for a value from an earlier reply, or for a unique text. */
export const RecordedStep = z.strictObject({
  id: z.int(),
  method: z.string().regex(/^[A-Z]+$/),
  path: z.array(z.json()),
  query: z.record(z.string(), z.json()).optional(),
  headers: z.record(z.string(), z.json()).optional(),
  body: z.json().optional(),
  isForm: z.boolean().optional(),
  raw: z.string().optional(),
  tail: z.string().optional(),
  capture: z.strictObject({ from: z.enum(['page', 'cookie', 'mail']), pattern: z.string() }).optional(),
  pauseMs: z.int().min(0).max(5000).optional(),
  expect: ExpectedReply,
});
export type RecordedStep = z.infer<typeof RecordedStep>;

/** Scenarios that are replayed in order on one newly started app, so each sees the data of those before it. */
export const RecordedBatch = z.array(z.array(RecordedStep).min(1)).min(1);
export type RecordedBatch = z.infer<typeof RecordedBatch>;

/** `equivalent` counts the near misses that no scenario of the search could fairly tell from the fixed code. */
export const NearMissCounts = z.object({ made: count, refused: count, equivalent: count });
export type NearMissCounts = z.infer<typeof NearMissCounts>;

export const CaseRecord = z.strictObject({
  version: z.literal(1),
  /** `key` is a hash of the scenarios and the trees that the counts are about. */
  nearMisses: NearMissCounts.extend({ key: z.string() }).optional(),
  batches: z.array(RecordedBatch).min(1),
});
export type CaseRecord = z.infer<typeof CaseRecord>;

export const scenarioCount = (record: Pick<CaseRecord, 'batches'> | undefined): number =>
  record?.batches.flat().length ?? 0;

/** What one replay of a record showed. It stops at the first reply that differs. */
export const RecordReplay = z.object({
  /** How many scenarios were answered as recorded. */
  matched: count,
  mismatch: z
    .object({
      /** The scenario's place in the record, from 1. */
      scenario: count,
      /** The requests as they were sent, up to the one whose reply differs. */
      requests: z.array(z.string()),
      /** Which part of that reply differs. */
      part: z.string(),
      expected: z.string(),
      got: z.string(),
      /** The app was running and gave no reply in time. */
      timedOut: z.boolean(),
      /** The batch was sent again, and then matched. */
      isUnsteady: z.boolean().optional(),
    })
    .optional(),
});
export type RecordReplay = z.infer<typeof RecordReplay>;

/** Whether a reply differed, and did not match when it was sent again. */
export const differsSteadily = (replay: RecordReplay | undefined): boolean =>
  !!replay?.mismatch && !replay.mismatch.isUnsteady;

export function mismatchText({
  scenario,
  requests,
  part,
  expected,
  got,
  isUnsteady,
}: NonNullable<RecordReplay['mismatch']>): string {
  const lines = [
    ...requests,
    `In the last reply, ${part} should be ${expected}, and is ${got}.`,
    ...(isUnsteady ? ['It matched when it was sent again, so the app has a race condition.'] : []),
  ];
  return `Scenario ${scenario} of the record differs:${lines.map((line) => `\n    ${line}`).join('')}`;
}

export interface Strengthened {
  /** The case's folder. For a case of the catalog, its copy in the workspace. */
  dir: string;
  scenarios: number;
  nearMisses: NearMissCounts;
  /** The place and the code of each near miss that counts as equivalent. */
  equivalent: string[];
  /** The routes that run the changed code, and on which the record shows the bug. */
  routes: string[];
  /** Whether the end of report.md was written anew, to name routes and values that the record demands. */
  isReportChanged: boolean;
  /** Why no record was written. */
  reasons: { code: string; message: string }[];
  warnings: string[];
  job: string;
}

/** What a mismatch gives as the status of a request that the app did not answer. */
export const NO_REPLY_TEXT = 'no reply';
