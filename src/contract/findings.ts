// What is done with findings after a hunt: filing, verifying, making a case, and the report.
import { z } from 'zod';
import type { Finding, Hunt, Method, Severity } from './hunt.ts';
import type { Qualification } from './verdict.ts';

/** A host, and the folder of its findings if that is not the workspace's. */
export const FindingsLocation = z.object({ host: z.string().min(1), findings: z.string().optional() });
export type FindingsLocation = z.infer<typeof FindingsLocation>;

export const TOKEN_VARIABLE = 'GITHUB_TOKEN';
export const FIXED_LABEL = 'fixed';

/** Selects findings by id or id prefix. With no ids, selects all. */
const Chosen = FindingsLocation.extend({ ids: z.array(z.string()).optional() });

export const FilingSettings = Chosen.extend({
  /** `owner/name` */
  repo: z.string(),
  labels: z.array(z.string()).optional(),
  /** Unless this is set, filing is a dry run that writes nothing, locally or on GitHub. */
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
    /** The issue's text, if the action is `would_file`. */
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
  /** The case's folder. If the case fails a quick qualification, nothing is written and this is null. */
  dir: string | null;
  /** The files that its bug changes. */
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

/** With neither `hunt` nor `weeks`, the report covers the newest hunt. */
export const ReportSettings = FindingsLocation.extend({
  hunt: z.string().optional(),
  weeks: z.int().min(1).max(520).optional(),
  assumptions: Assumptions.partial().optional(),
});
export type ReportSettings = z.infer<typeof ReportSettings>;

/** A ratio is null if its denominator is zero. */
export interface Tally {
  hunts: number;
  hours: number;
  /** A finding counts once for each hunt that confirmed it. */
  confirmed: number;
  /** Findings that were not already in the folder of findings. */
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
  /** The hunt's job, if the report covers a single hunt. */
  hunt: string | null;
  from: number;
  to: number;
  /** Without duplicates, worst first. */
  findings: (Hunt['findings'][number] & { status: Finding['status'] | null })[];
  byMethod: Record<Method, Record<Severity, number>>;
  bySeverity: Record<Severity, number>;
  /** Oldest first. Empty if the report covers a single hunt. */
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
