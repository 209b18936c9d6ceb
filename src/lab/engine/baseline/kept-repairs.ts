// The repairs that `host add` has made to an app's host file, kept beside that file.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { VERSION, writeAtomic } from '../../core/index.ts';
import type { HostRepairs } from './repair-host-file.ts';

export interface KeptRepairs extends HostRepairs {
  /** The hash of the host file as first detected. The repairs hold only while detection gives the same file. */
  detected: string;
  /** The tree on which the repaired host file was seen to work. */
  tree: string;
}

type StoredRepairs = Omit<KeptRepairs, 'suiteWarnings'> & { suiteWarnings?: string[]; version: string };

const repairsFile = (file: string) => join(dirname(file), '.learned.json');

export const keepRepairs = (file: string, repairs: KeptRepairs): Promise<void> =>
  writeAtomic(repairsFile(file), JSON.stringify({ ...repairs, version: VERSION }));

export const hasKeptRepairs = (file: string): boolean => existsSync(file) && existsSync(repairsFile(file));

export const forgetRepairs = (file: string): Promise<void> => rm(repairsFile(file), { force: true });

export async function readKeptRepairs(file: string, detected: string): Promise<KeptRepairs | undefined> {
  const kept = await readFile(repairsFile(file), 'utf8')
    .then((text) => JSON.parse(text) as StoredRepairs)
    .catch(() => undefined);
  if (kept?.version !== VERSION || kept.detected !== detected) return undefined;
  // An older file does not say which of its changes left a suite out.
  return { suiteWarnings: kept.adjustments.withoutSuites ? kept.changes : [], ...kept };
}
