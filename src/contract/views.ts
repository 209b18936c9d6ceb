// What the lab answers the screens with.
import type { Difficulty } from './evaluation.ts';
import type { CaseFile, ProbeKind } from './case.ts';
import type { Certificate } from './certificate.ts';
import type { Job } from './events.ts';
import type { Wording } from './evidence.ts';
import type { ModelSettings } from './settings.ts';
import type { Profile, Verdict } from './verdict.ts';

/** What is known of a case without reading more than its case.yaml. */
export interface CaseRow {
  /** The folder's name. */
  name: string;
  dir: string;
  origin: 'catalog' | 'own' | 'imported';
  title: string;
  host: string;
  kind: string | null;
  /** Of the run that `CaseSummary.last` names, whether or not the case has changed since. */
  verdict: Verdict | 'running' | null;
}

export interface CaseSummary extends Omit<CaseRow, 'verdict'> {
  /** Why the case cannot be read, if it cannot. */
  problem: string | null;
  /** Whether that is only because it is a catalog case on an app which the user has yet to add. */
  needsHost: boolean;
  /**
   * Its newest qualification, or if that decided nothing, the one that `standing` comes from. `current` is false once
   * the case or its host has changed.
   */
  last: CaseRun | null;
  /** The job of a newer qualification than `last`, which ended with no verdict. */
  undecided: string | null;
  /** Whether models wrote it. Like an imported case, it then runs in Docker. */
  raced: boolean;
  difficulty: Difficulty;
  /** The verdict that decides about an export of the bytes now in the folder. A quick pass is none. */
  standing: Verdict | null;
  /** Whether they passed admission. */
  exportable: boolean;
}

export interface CaseRun {
  job: string;
  verdict: Verdict | 'running';
  profile: Profile;
  current: boolean;
}

export interface CaseDetail {
  /** What a search found of this very report. */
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
  /** Paths in the case's folder, the scratch tree's source among them. */
  paths: string[];
  /** Source files whose edits no patch holds. Null if there is no scratch tree. */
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
  /** Its newest baseline job, or if that was stopped, the last that ran to its end on the host as it is. */
  job: string | null;
  /** A newer baseline job than `job`, which was stopped. */
  stopped: string | null;
  /** Whether that job was about the tree and the host file as they are now. */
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
  /** Whether the main job needs it. */
  required: boolean;
  /** What was found, or what goes without it. */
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
  /** The lab's own, and the command-line ones. */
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
  /** Tavily's. */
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
