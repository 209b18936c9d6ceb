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

/** Overrides of detection's first guesses, learned from failed attempts to run the app. */
export interface Adjustments {
  /** The index of the candidate to use. For `migrate` and `seed`, one past the last candidate means none. */
  start?: number;
  migrate?: number;
  seed?: number;
  /** Runs the build script, although nothing seemed to need its output. */
  build?: boolean;
  /** Also migrates the database that the app uses under NODE_ENV=test. */
  migrateForTests?: boolean;
  /** Lets the baseline decide whether a suite needs the app to be running. */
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
  /** Variables for `migrate`, `seed` and `start` only. */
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

/** Merges two sets of adjustments. Lists and maps are joined; for other values the later set wins. */
export function mergeAdjustments(earlier: Adjustments, later: Adjustments): Adjustments {
  const joined = Object.entries(later).map(([key, value]: [string, unknown]) => {
    const before: unknown = earlier[key as keyof Adjustments];
    if (Array.isArray(value)) return [key, [...new Set([before ?? [], value].flat())]];
    return [key, typeof value === 'object' ? { ...(before as object), ...value } : value];
  });
  return { ...earlier, ...(Object.fromEntries(joined) as Adjustments) };
}

/** A suite's key in `withoutSuites` and `outsideCi`. It ignores what `beforeSuite` has put before the command. */
export const suiteKey = (dir: string, command: string): string => `${dir} ${command.split(' && ').at(-1)}`;
