// The data that the lab returns to the screens.
import type { Difficulty } from './evaluation.ts';
import type { CaseFile, ProbeKind } from './case.ts';
import type { Certificate } from './certificate.ts';
import type { Job } from './events.ts';
import type { Wording } from './evidence.ts';
import type { ModelSettings } from './settings.ts';
import type { Profile, Verdict } from './verdict.ts';

/** A case's list entry, which needs only its case.yaml. */
export interface CaseRow {
  /** The folder's name. */
  name: string;
  dir: string;
  origin: 'catalog' | 'own' | 'imported';
  title: string;
  host: string;
  kind: string | null;
  /** The verdict of the run in `CaseSummary.last`, even if the case has changed since. */
  verdict: Verdict | 'running' | null;
}

export interface CaseSummary extends Omit<CaseRow, 'verdict'> {
  /** Why the case cannot be read, if it cannot. */
  problem: string | null;
  /** Whether the only problem is that this is a catalog case whose app the user has not added yet. */
  needsHost: boolean;
  /**
   * Its newest qualification or, if that gave no verdict, the one that `standing` comes from. `current` is false once
   * the case or its host has changed.
   */
  last: CaseRun | null;
  /** The job of a newer qualification than `last`, which ended with no verdict. */
  undecided: string | null;
  /** Whether models wrote it. Like an imported case, it then runs in Docker. */
  raced: boolean;
  difficulty: Difficulty;
  /**
   * The verdict that decides whether the folder's current files can be exported. Passing a quick run does not count.
   */
  standing: Verdict | null;
  /** Whether the current files have passed admission. */
  exportable: boolean;
}

export interface CaseRun {
  job: string;
  verdict: Verdict | 'running';
  profile: Profile;
  current: boolean;
}

export interface CaseDetail {
  /** The result of a web search for this exact report. */
  wording: Wording | null;
  file: CaseFile;
  report: { text: string; sha256: string; approved: boolean };
  bug: string;
  /** fix.patch, or else the bug reversed. */
  fix: string;
  checks: { path: string; text: string }[];
  probes: { id: string; kind: ProbeKind; text: string }[];
  /** Newest first. */
  history: (CaseRun & Pick<Job, 'startedAt' | 'endedAt'>)[];
  /** The folder of the export that an imported case came in. */
  export: string | null;
}

export interface CaseFiles {
  /** The paths in the case's folder, including the scratch tree's source files. */
  paths: string[];
  /** Source files with edits that are not yet in any patch. Null if there is no scratch tree. */
  uncaptured: string[] | null;
  /** Whether `plant` in case.yaml gives the bug. Known only where there is a scratch tree. */
  planted?: boolean;
}

/** A text to edit. `hash` is null while there is no such file. */
export interface Text {
  text: string;
  hash: string | null;
  /** Why it may not be edited here. */
  locked?: string;
}

export interface HostSummary {
  name: string;
  dir: string;
  bundled: boolean;
  /** Its newest baseline job or, if that was stopped, the last one that completed on the host in its current state. */
  job: string | null;
  /** A newer baseline job than `job`, which was stopped. */
  stopped: string | null;
  /** Whether `job` ran on the current tree and host file. */
  current: boolean;
}

export interface JobSummary extends Omit<Job, 'result'> {
  title: string;
  profile: Profile | null;
  /** Whether a race started it, or a walk that is still running. */
  isTry: boolean;
  /** A verdict, or the like for other kinds of job, once it has finished. */
  outcome: string | null;
}

export interface Diagnosis {
  name: string;
  ok: boolean;
  /** Whether qualifying a case needs it. */
  required: boolean;
  /** What was found, or what is unavailable without it. */
  detail: string;
  /** How to get it, if it is missing. */
  remedy?: string;
}

export interface SettingsView {
  file: string;
  /** Why settings.yaml cannot be read, if it cannot. */
  problem: string | null;
  usdPerDay: number | null;
  sandbox: 'local' | 'docker' | null;
  /** The lab's built-in agents, and the command-line agents. */
  agents: string[];
  models: {
    name: string;
    settings: ModelSettings;
    baseUrl: string;
    keyVariable: string | null;
    keyMissing: boolean;
    /** The most that its connection test can cost. */
    testUsd: number;
  }[];
  /** The key for web search with Tavily. */
  search: { keyVariable: string; keyMissing: boolean };
  /** The fingerprint of this workspace's key. */
  signer: string;
  trusted: { name: string; fingerprint: string }[];
}

export type Inspection = { dir: string } & (
  | { ok: false; problems: string[] }
  | {
      ok: true;
      signer: string;
      /** The name under which this workspace trusts the signer. */
      signerName: string | null;
      /** Whether it is this workspace's own code, which may run outside a container. */
      isOwn: boolean;
      title: string;
      report: string;
      certificate: Certificate;
    }
);
