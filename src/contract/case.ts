import { z } from 'zod';
import { Sha256Hex, text } from './fields.ts';

export const Detects = z.strictObject({
  /** The test's title. */
  check: text,
  /** Text in the failed assertion's own message. */
  fails_with: text,
  /** Pins the wrong value. A list or map written without quotes means its JSON. */
  received: z
    .preprocess((value) => (typeof value === 'object' ? JSON.stringify(value) : value), text)
    .optional(),
});
export type Detects = z.infer<typeof Detects>;

/** A bug named by its shape and place, instead of a bug.patch. */
export const Plant = z.strictObject({
  shape: text,
  file: text,
  /** The nearest function with a name. */
  function: text.optional(),
  /** Selects one of several matching sites, counting from 1. */
  occurrence: z.int().min(1).optional(),
});
export type Plant = z.infer<typeof Plant>;

/** A commit that fixed a real bug of some shape. */
export const FixSource = z.strictObject({ repository: text, commit: text, licence: text });
export const PatternSource = FixSource.extend({ shape: text });
export type PatternSource = z.infer<typeof PatternSource>;

/** `case.yaml` */
export const CaseFile = z.strictObject({
  version: z.literal(1),
  title: text,
  /** An added host's name, or a folder relative to this file. */
  host: text,
  /** The kind of bug, by which the catalog lists it. */
  kind: text.optional(),
  plant: Plant.optional(),
  signature: z.strictObject({
    inputs: text,
    precondition: text,
    assertion_that_fails: text,
    actual_output: text,
    env: text,
  }),
  detects: z.array(Detects).min(1),
  expected_because: text.optional(),
  pattern_from: z.array(PatternSource).optional(),
  /** Files of checks/ that may not change, and the SHA-256 of each one's text with LF line ends. */
  pinned: z.record(z.string(), Sha256Hex).optional(),
});
export type CaseFile = z.infer<typeof CaseFile>;

export const ProbeKind = z.enum(['partial', 'stub', 'overreach', 'alternative']);
export type ProbeKind = z.infer<typeof ProbeKind>;

/** The tree that a copy holds. `patched` is a fix under grading. */
export const State = z.enum(['clean', 'buggy', 'fixed', ...ProbeKind.options, 'patched']);
export type State = z.infer<typeof State>;

export const Check = z.object({
  /** File, describe blocks and title, joined by ` › `. */
  id: z.string(),
  title: z.string(),
  /** False for a control. */
  detects: z.boolean(),
});
export type Check = z.infer<typeof Check>;
