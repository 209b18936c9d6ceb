import { z } from 'zod';
import type { Entry, Job } from './events.ts';
import type { Profile, Verdict } from './verdict.ts';

export interface CaseSummary {
  /** The folder's name. */
  name: string;
  dir: string;
  origin: 'catalog' | 'own' | 'imported';
  title: string;
  host: string;
  kind: string | null;
  /** Why the case cannot be read, if it cannot. */
  problem: string | null;
  /** Its newest qualification. `current` is false once the case or its host has changed. */
  last: { job: string; verdict: Verdict | 'running'; profile: Profile; current: boolean } | null;
  /** Whether the bytes now in the folder passed admission. */
  exportable: boolean;
}

/** The arguments of each call, checked where they enter the lab. */
export const CallArguments = {
  listCases: z.tuple([]),
  hasEngine: z.tuple([]),
  readReport: z.tuple([z.string()]),
  startQualification: z.tuple([
    z.object({ case: z.string(), quick: z.boolean(), sandbox: z.enum(['local', 'docker']).optional() }),
  ]),
  followJob: z.tuple([z.string(), z.number()]),
  cancelJob: z.tuple([z.string()]),
  exportCase: z.tuple([z.object({ case: z.string(), out: z.string() })]),
};
type Args<Name extends keyof typeof CallArguments> = z.infer<(typeof CallArguments)[Name]>;

/** What the screens may ask of the lab. A case is named by its folder. */
export interface LabCalls {
  listCases(): Promise<CaseSummary[]>;
  /** Whether a Docker engine answers. */
  hasEngine(): Promise<boolean>;
  /** The case's report.md. */
  readReport(...dir: Args<'readReport'>): Promise<string>;
  /** Answers with the job's id as soon as it has one. */
  startQualification(...options: Args<'startQualification'>): Promise<string>;
  /** The job, and its events after the given `seq`. Waits up to a few seconds for news from a running job. */
  followJob(...jobAndSeq: Args<'followJob'>): Promise<{ job: Job; events: Entry[] }>;
  cancelJob(...job: Args<'cancelJob'>): Promise<void>;
  exportCase(...options: Args<'exportCase'>): Promise<{ dir: string; files: string[]; warnings: string[] }>;
}
