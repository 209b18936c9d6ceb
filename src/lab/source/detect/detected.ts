import type { HostFile, Suite } from '../../../contract/host.ts';

export interface Detected {
  /** The keys that could be detected. */
  draft: Partial<Omit<HostFile, 'suite'>> & { suite?: Suite | Suite[] };
  /** The required keys that could not be detected, each with a question for the user. */
  missing: { key: 'start' | 'suite' | 'source'; question: string }[];
  /** Why the app cannot run, where that is known without an install. */
  fatal: { key: keyof HostFile; message: string }[];
  /** How many candidates there are for each of these. */
  candidates: Record<'start' | 'migrate' | 'seed', number>;
  /** Variables of the app's examples that got no value. */
  leftOut: string[];
  /** Switches in `env` for which the code has a default of its own. */
  optional: string[];
  /** Guesses that the user should know of. */
  notes: string[];
  /** Candidates for `ready`, best first. Only a running app shows which of them answers. */
  readyPaths: string[];
  /** Where servers that `start` runs beside the app may listen. */
  besidePorts: number[];
  /** Parameterless GET routes that may show the app's data. */
  dataPaths: string[];
}
