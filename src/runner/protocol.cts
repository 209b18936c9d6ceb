import type { Outcome } from '../contract/events.ts';
import type { Exchange } from '../contract/observations.ts';

/** `run.json`: what the lab asks of one run of the checks. */
export interface RunRequest {
  /** Spec files, relative to `checks/`. */
  files: string[];
  rounds: number;
  checkTimeoutMs: number;
  /** Keeps Playwright's worker, and so its browser, after a check fails. */
  warm: boolean;
  trace: boolean;
  browserFlags: string[];
  /** Sets the runner's lines apart from whatever else gets printed. */
  prefix: string;
}

/** The lab's answer to `round`, as a line of JSON. */
export interface RoundOrder {
  appPort: number;
  mailboxUrl?: string;
  screenshots: boolean;
}

/**
 * The lab's answer to `fault`, sent with its id. `problem` is what then went wrong with the app. `refusal` means that
 * the check asked for a fault that cannot be caused.
 */
export type FaultAnswer = { problem: string } | { refusal: string };

/** What the runner tells the lab, a line each on standard output. */
export type RunnerMessage =
  | { type: 'checks'; checks: { id: string; title: string }[]; baseUrl: string }
  | { type: 'round'; round: number }
  | { type: 'fault'; id: string; round: number; fault: string; amount: number }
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

/** A site does the right thing where `expression`, as code, has one of these values, as literals. */
export interface SiteGuard {
  expression: string;
  values: string[];
}

/** What src/runner/switches does in an app whose sites have been made switches. Sites go by their number. */
export interface Switches {
  /** The sites that run their wrong code. */
  on?: number[];
  /** In place of `on`: the test files give each test its own site. `log` is a file for `BodyNote`s, one a line. */
  trials?: { log?: string };
  /** Sets the app's clock ahead. */
  days?: number;
  /** The site whose values each reply reports, and to which `mend` applies. */
  watch?: number;
  mend?: SiteGuard;
  /** A file for the sites that are reached and the requests that are served, a line of JSON each. */
  log?: string;
  /** The numbers are those of functions, and `log` gets `MapNote`s in place of sites. */
  mapping?: boolean;
  /** A file for a `Described`, written when a request's query is `bugwalk-describe`. */
  describe?: string;
}

/** What src/runner/trials notes: the sites that a test's body reached, or a site that ran at any other time. */
export type BodyNote = { call: number; sites: number[] } | { outside: number };

export interface RunningRoute {
  method: string;
  /** In the framework's own syntax. */
  path: string;
  /** The text of its handlers. */
  code: string;
  /** JSON Schemas, where the framework has them. */
  schema?: { body?: unknown; query?: unknown };
}

/** What a started app says of itself. */
export interface Described {
  routes: RunningRoute[];
  /** The sites that ran before the app's first request. */
  atLoad: number[];
  /** The files that the app has loaded, each given by the number of its first site. */
  files: number[];
}

/** An exchange of a suite or of a traffic file, with its times in milliseconds since 1970. */
export interface ServedRequest extends Exchange {
  /** If several records have the same id, the last is the complete one. */
  id?: string;
  at: number;
  ended?: number;
}

/** When one of a suite's Playwright tests ran. It has no line if a helper in another file declared it. */
export interface TestSpan {
  at: number;
  until: number;
  /** Tests with the same number ran one after the other. */
  worker: number;
  file: string;
  path: string[];
  title: string;
  line?: number;
}

/** What src/runner/mapping notes: a function that ran, a script that was read as data, or a process that was started. */
export type MapNote =
  { entered: number; inRead: boolean } | { read: string } | { spawned: 'browser' | 'unwatched' };

export type Logged =
  ServedRequest | TestSpan | ({ at: number } & ({ site: number } | { loaded: number } | MapNote));

/** A command-line agent's request to its model. */
export interface Relayed {
  id: number;
  method: string;
  url: string;
  body: string;
}

export interface RelayedAnswer {
  id: number;
  status: number;
  type: string;
  body: string;
}

/** The mail sink's one argument, as JSON. */
export interface MailSinkOptions {
  /** Holds the messages, one a line. */
  file: string;
  addresses: string[];
  smtpPort: number;
  /** Opened if the system allows it. */
  otherSmtpPorts: number[];
  httpPort: number;
}

/** From the lab to the holder of a network namespace. */
export interface ConnectRequest {
  id: number;
  port: number;
}

/** Comes with the socket, unless it has an error. The id 0 says that the holder is ready. */
export interface ConnectReply {
  id: number;
  error?: string;
}

/** `guard.json`, which the network guards of Node and Python read. */
export interface GuardSettings {
  /** The ports that the lab gave the copy, by the port that a process may ask for. */
  ports: Record<number, number>;
  /** The folders whose unix sockets are the copy's own. */
  folders: string[];
}
