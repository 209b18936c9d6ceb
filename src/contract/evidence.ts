// Types for the four workflows that start from what people have written: design, harvest, report and reproduce.
import { z } from 'zod';
import type { CaseFile, PatternSource } from './case.ts';
import type { IdeaScope } from './race.ts';
import type { Qualification } from './verdict.ts';

/** A model's name in settings.yaml, and the job's maximum cost. */
export const ModelBudget = z.object({
  model: z.string().optional(),
  budgetUsd: z.number().min(0).max(100_000).default(1),
});
export type ModelBudget = z.input<typeof ModelBudget>;

/** In dollars. `reservedUsd` is held for calls of unknown cost. */
export interface JobSpend {
  settledUsd: number;
  reservedUsd: number;
  job: string;
}

/** A search result, or a pasted report, which has no URL. */
export interface IdeaSource {
  url?: string;
  title: string;
  text: string;
}

export interface Idea {
  title: string;
  behavior: string;
  kind: string;
  standing: IdeaScope;
  /** Why it has that standing. */
  because: string;
  sources: Pick<IdeaSource, 'url' | 'title'>[];
}

export interface Design extends JobSpend {
  topic: string;
  /** An added host's name, or its folder. */
  host: string;
  model: string;
  search: 'found' | 'nothing_found' | 'failed' | 'not_made';
  sources: IdeaSource[];
  ideas: Idea[];
  warnings: string[];
}

export interface DesignedSpec extends JobSpend {
  file: string;
  text: string;
  standing: IdeaScope;
}

export interface HarvestedFix extends PatternSource {
  /** The commit's first line. */
  subject: string;
  file: string;
  line: number;
}

export interface Harvest {
  repository: string;
  /** Counts of commits. `proposed` are small fixes that no known shape explains. */
  funnel: Record<'commits' | 'fixes' | 'small' | 'confirmed' | 'proposed' | 'kept', number>;
  confirmed: HarvestedFix[];
  /** The new shapes, each with the fixes that it can undo. */
  shapes: { id: string; summary: string; file: string; fixes: HarvestedFix[] }[];
  warnings: string[];
  job: string;
}

export const Wording = z.object({
  outcome: z.enum(['match', 'clear', 'not_checked']),
  checkedAt: z.iso.datetime(),
  searches: z.array(
    z.object({
      phrase: z.string(),
      matches: z.array(z.object({ url: z.string(), title: z.string() })),
      error: z.string().optional(),
    }),
  ),
});
export type Wording = z.infer<typeof Wording>;

export interface Reported extends JobSpend {
  /** `refused` means that the model's report failed the checks twice. */
  outcome: 'written' | 'unchanged' | 'refused';
  file: string;
  report: string;
  /** Where the report that this one replaced is kept. */
  backup: string | null;
  /** Why the model's report was refused. */
  faults: string[];
  /** What the current report reveals about the cause. A case with leaks cannot be exported. */
  leaks: string[];
  /** Words in it that may hint at the cause. */
  hints: string[];
  wording: Wording | null;
}

export type BugSignature = CaseFile['signature'];

export interface Reproduction extends JobSpend {
  outcome:
    | 'reproduced'
    | 'needs_check'
    | 'fixed'
    | 'fix_refused'
    | 'BUG_NOT_REPRODUCED'
    | 'BUG_NOT_REPRODUCIBLE_DETERMINISTICALLY'
    | 'INSUFFICIENT_BUG_SIGNATURE'
    | 'TEST_FRAMEWORK_NOT_AVAILABLE';
  message: string;
  signature: Partial<BugSignature>;
  missing: (keyof BugSignature)[];
  /** How many values of each kind were replaced. */
  redacted: Record<string, number>;
  dir: string | null;
  /** The SHA-256 of each file of the failing check. */
  pinned?: Record<string, string>;
  /** The id of the app's tree on which that check has just failed. */
  failedOn?: string;
  qualification?: Qualification;
  warnings: string[];
}
