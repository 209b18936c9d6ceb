import type { HostFile } from '../../../contract/host.ts';
import type { ServiceName } from '../../../contract/services.ts';
import type { Variables } from './evidence/types.ts';

export type InstallOption =
  | 'unlocked'
  | 'legacy-peer-deps'
  | 'ignore-engines'
  | 'ignore-scripts'
  | 'configured-registry'
  | 'env-file'
  | 'binary-psycopg2';

/** What failed attempts have shown, and detection takes in place of its own first guess. */
export interface Adjustments {
  /** Which of the candidates to take, from 0. For `migrate` and `seed`, one past the last is none. */
  start?: number;
  migrate?: number;
  seed?: number;
  /** Runs the build script, although nothing seemed to need its output. */
  build?: boolean;
  /** Also migrates the database that the app uses under NODE_ENV=test. */
  migrateForTests?: boolean;
  /** Leaves it to the baseline whether a suite needs the app started. */
  suitesMayNeedApp?: boolean;
  node?: string;
  python?: string;
  install?: InstallOption[];
  nodePackages?: string[];
  pythonPackages?: string[];
  services?: ServiceName[];
  databases?: string[];
  databaseUsers?: string[];
  env?: Variables;
  /** For `migrate`, `seed` and `start` alone. */
  runEnv?: Variables;
  suiteEnv?: Variables;
  /** Commands to run before the build's own. */
  beforeBuild?: string[];
  beforeSuite?: string[];
  /** Suites to leave out, each by its folder and command. */
  withoutSuites?: string[];
  /** Suites to run with CI unset. */
  outsideCi?: string[];
  limits?: HostFile['limits'];
}

/** Both sets of adjustments: lists and maps are joined, and of the rest the later wins. */
export function adjusted(earlier: Adjustments, later: Adjustments): Adjustments {
  const joined = Object.entries(later).map(([key, value]: [string, unknown]) => {
    const before: unknown = earlier[key as keyof Adjustments];
    if (Array.isArray(value)) return [key, [...new Set([before ?? [], value].flat())]];
    return [key, typeof value === 'object' ? { ...(before as object), ...value } : value];
  });
  return { ...earlier, ...(Object.fromEntries(joined) as Adjustments) };
}

/** Names a suite in `withoutSuites`, whatever `beforeSuite` has put in front of its command. */
export const suiteKey = (dir: string, command: string): string => `${dir} ${command.split(' && ').at(-1)}`;
