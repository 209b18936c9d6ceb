import type { z } from 'zod';
import type { HostFile } from '../../contract/host.ts';

export interface Detected {
  /** All that could be worked out. */
  draft: Partial<z.input<typeof HostFile>>;
  /** What could not. */
  missing: { key: 'start' | 'suite' | 'source'; question: string }[];
  /** Guesses that the user should know of. */
  notes: string[];
  /** Candidates for `ready`, best first. Only a running app shows which of them answers. */
  readyPaths: string[];
  /** Parameterless GET routes that may show the app's data. */
  dataPaths: string[];
}
