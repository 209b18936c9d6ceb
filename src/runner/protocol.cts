import type { Outcome } from '../contract/events.ts';
import type { Exchange } from '../contract/observations.ts';

/** `run.json`: what the lab asks of one run of the checks. */
export interface RunRequest {
  /** Spec files, relative to `checks/`. */
  files: string[];
  rounds: number;
  checkTimeoutMs: number;
  /** Keeps the worker, and so its browser, after a check fails. */
  warm: boolean;
  trace: boolean;
  browserFlags: string[];
  /** Sets the runner's lines apart from whatever else gets printed. */
  prefix: string;
}

/** The lab's answer to `round`, as a line of JSON. */
export interface RoundOrder {
  appPort: number;
  screenshots: boolean;
}

/** What the runner tells the lab, a line each on standard output. */
export type RunnerMessage =
  | { type: 'checks'; checks: { id: string; title: string }[]; baseUrl: string }
  | { type: 'round'; round: number }
  | { type: 'error'; message: string }
  | {
      type: 'result';
      round: number;
      id: string;
      outcome: Outcome;
      ms: number;
      errors: { message: string; assertion: boolean }[];
      exchanges: Exchange[];
      serverErrors: number[];
      /** In base64. */
      screenshots: string[];
      /** A path in the sandbox. */
      trace?: string;
    };

/** One entry of what `list-files` prints. */
export type Listed = [path: string, stamp: string, kind: 'file' | 'executable' | 'other', bytes: number];
