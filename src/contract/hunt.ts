// A hunt's settings and result, and the stored form of a finding.
import { z } from 'zod';
import { CaseFile } from './case.ts';
import { Sha256Hex } from './fields.ts';

export const Method = z.enum(['fuzz', 'properties', 'chaos', 'crawl']);
export type Method = z.infer<typeof Method>;

/** Worst first. */
export const Severity = z.enum(['critical', 'high', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

export const KINDS = {
  crash: ['fuzz', 'critical'],
  sql: ['fuzz', 'critical'],
  hang: ['fuzz', 'high'],
  markup: ['fuzz', 'high'],
  server_error: ['fuzz', 'medium'],
  read_back: ['properties', 'high'],
  pages: ['properties', 'medium'],
  repeated_read: ['properties', 'medium'],
  own_property: ['properties', 'medium'],
  lost_write: ['chaos', 'critical'],
  no_recovery: ['chaos', 'critical'],
  memory: ['chaos', 'high'],
  console_error: ['crawl', 'medium'],
  broken_link: ['crawl', 'low'],
  accessibility: ['crawl', 'low'],
} as const satisfies Record<string, [Method, Severity]>;
export type FindingKind = keyof typeof KINDS;
export const FindingKind = z.enum(Object.keys(KINDS) as FindingKind[]);

/** An event in a finding's history. `returned` means that a closed finding failed again. */
export const FindingEvent = z.object({
  at: z.number(),
  what: z.enum(['found', 'filed', 'marked_fixed', 'passed', 'failed', 'closed', 'returned']),
  job: z.string().optional(),
  note: z.string().optional(),
});
export type FindingEvent = z.infer<typeof FindingEvent>;

/** `finding.json`. Its check is in `checks/` beside it. */
export const Finding = z.object({
  version: z.literal(1),
  /** A hash of `errorSignature`, and its folder's name. */
  id: z.string().regex(/^[0-9a-f]{10}$/),
  host: z.string(),
  title: z.string(),
  method: Method,
  kind: FindingKind,
  severity: Severity,
  /** Failures with the same error signature are one finding, in this hunt and in later ones. */
  errorSignature: z.string(),
  signature: CaseFile.shape.signature,
  /** The test in `checks/` that fails, and text in its failed assertion's message. */
  check: z.object({ title: z.string(), failsWith: z.string() }),
  /** The end of what the app printed as the check failed. */
  log: z.string(),
  /**
   * The id of the host's tree on which the check last failed. That tree is stored in the workspace that ran the check.
   */
  failedOn: Sha256Hex,
  /** `fixed` means that someone says so. `closed` means that the fix was verified, and the finding archived. */
  status: z.enum(['open', 'fixed', 'closed']),
  issue: z.object({ repository: z.string(), number: z.int(), url: z.string() }).optional(),
  /** Oldest first. */
  history: z.array(FindingEvent),
});
export type Finding = z.infer<typeof Finding>;

/** What the user chooses for a hunt. */
export const HuntSettings = z.object({
  host: z.string().min(1),
  minutes: z.number().positive().max(10_000).default(10),
  methods: z.array(Method).min(1).default(Method.options),
  seed: z.string().default('1'),
  /** Files of HAR, curl lines or OpenAPI. */
  traffic: z.array(z.string()).default([]),
  /** Playwright files with the user's own properties, or folders of them. */
  properties: z.array(z.string()).default([]),
  /** The folder of the host's findings. By default, one in the workspace. */
  findings: z.string().optional(),
});
export type HuntSettings = z.infer<typeof HuntSettings>;

/** A hunt's result. It is kept as `hunts/<job>.json` among the findings. */
export const Hunt = z.object({
  version: z.literal(1),
  job: z.string(),
  host: z.string(),
  /** A hunt that was stopped keeps the findings that it had confirmed. */
  outcome: z.enum(['complete', 'cancelled', 'interrupted']),
  startedAt: z.number(),
  /** Includes the install, the build and the baseline. */
  ms: z.number(),
  seed: z.string(),
  /** For each requested method: whether it could run, and a one-sentence summary. */
  methods: z.array(z.object({ method: Method, ran: z.boolean(), summary: z.string() })),
  /** The confirmed findings, worst first. A `known` finding was already in the folder. */
  findings: z.array(
    Finding.pick({ id: true, title: true, method: true, kind: true, severity: true }).extend({
      news: z.enum(['new', 'known', 'returned']),
    }),
  ),
  /** Failures that did not repeat on a fresh copy. They are not findings. */
  unconfirmed: z.array(Finding.pick({ title: true, method: true, kind: true }).extend({ why: z.string() })),
  warnings: z.array(z.string()),
});
export type Hunt = z.infer<typeof Hunt>;
