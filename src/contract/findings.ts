// What is done with findings after a hunt: filing, verifying, making a case, and the report.
import { z } from 'zod';
import type { Finding, Hunt, Method, Severity } from './hunt.ts';
import type { Qualification } from './verdict.ts';

/** A host, and the folder of its findings if that is not the workspace's. */
export const FindingsLocation = z.object({ host: z.string().min(1), findings: z.string().optional() });
export type FindingsLocation = z.infer<typeof FindingsLocation>;

export const TOKEN_VARIABLE = 'GITHUB_TOKEN';
export const FIXED_LABEL = 'fixed';

/** With no ids, every finding. An id may be cut short. */
const Chosen = FindingsLocation.extend({ ids: z.array(z.string()).optional() });

export const FilingSettings = Chosen.extend({
  /** `owner/name` */
  repo: z.string(),
  labels: z.array(z.string()).optional(),
  /** Without it, nothing is written, here or on GitHub. */
  yes: z.boolean().optional(),
});
export type FilingSettings = z.infer<typeof FilingSettings>;

export interface Filing {
  dryRun: boolean;
  repository: string;
  issues: {
    id: string;
    action: 'would_file' | 'filed' | 'known';
    title: string;
    /** Of one that would be filed. */
    body?: string;
    url?: string;
  }[];
  warnings: string[];
}

export const RecheckSettings = Chosen.extend({
  repo: z.string().optional(),
  fixedLabel: z.string().optional(),
});
export type RecheckSettings = z.infer<typeof RecheckSettings>;

export interface Rechecked extends Pick<Finding, 'id' | 'title' | 'issue'> {
  /** `holds` is an archived check that still passes. `unclear` changes nothing. */
  outcome: 'closed' | 'holds' | 'failed' | 'returned' | 'unclear';
  message: string;
}

export interface Recheck {
  job: string;
  host: string;
  /** The folder of findings. */
  dir: string;
  outcome: 'done' | 'failed' | 'unclear';
  findings: Rechecked[];
  warnings: string[];
}

export const CaseSettings = FindingsLocation.extend({
  id: z.string(),
  out: z.string().optional(),
  /** Globs of the files that hold the fix. */
  only: z.array(z.string()).optional(),
});
export type CaseSettings = z.infer<typeof CaseSettings>;

export interface FindingCase {
  job: string;
  outcome: 'written' | 'refused';
  /** Null, and nothing is written, unless the case passes a quick qualification. */
  dir: string | null;
  /** The files of its bug. */
  changed: string[];
  qualification: Qualification;
  warnings: string[];
}

const amount = z.number().min(0).max(1e9);

export const Assumptions = z.object({
  hoursByHand: amount.default(2),
  usdPerHourByHand: amount.default(75),
  usdPerHourRunning: amount.default(100),
  productionShare: z.number().min(0).max(1).default(0.1),
  usdPerProductionBug: amount.default(10_000),
});
export type Assumptions = z.infer<typeof Assumptions>;

/** With neither `hunt` nor `weeks`, the newest hunt. */
export const ReportSettings = FindingsLocation.extend({
  hunt: z.string().optional(),
  weeks: z.int().min(1).max(520).optional(),
  assumptions: Assumptions.partial().optional(),
});
export type ReportSettings = z.infer<typeof ReportSettings>;

/** A ratio with nothing to divide by is null. */
export interface Tally {
  hunts: number;
  hours: number;
  /** A finding counts once for each hunt that confirmed it. */
  confirmed: number;
  /** New to the folder. */
  new: number;
  unconfirmed: number;
  newPerHour: number | null;
  uniqueShare: number | null;
  unconfirmedShare: number | null;
  fixesVerified: number;
}

export interface FindingsReport extends Tally {
  version: 1;
  host: string;
  /** The hunt's job, in the report of one. */
  hunt: string | null;
  from: number;
  to: number;
  /** Each once, worst first. */
  findings: (Hunt['findings'][number] & { status: Finding['status'] | null })[];
  byMethod: Record<Method, Record<Severity, number>>;
  bySeverity: Record<Severity, number>;
  /** Oldest first. None in the report of one hunt. */
  weeks: (Tally & { from: number })[];
  estimate: {
    note: string;
    assumptions: Assumptions;
    bugs: number;
    searchSavedUsd: number;
    productionSavedUsd: number;
    costUsd: number;
    netUsd: number;
    timesCost: number | null;
  };
}
