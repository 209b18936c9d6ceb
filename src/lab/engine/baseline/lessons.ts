// What `host add` has learned about an app, kept beside its host file.
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { VERSION, writeAtomic } from '../../core/index.ts';
import type { HostRepairs } from './learn.ts';

export interface KeptLessons extends HostRepairs {
  /** The hash of the host file as first detected. The lessons hold only while detection gives that again. */
  detected: string;
  /** The tree on which the host file beside it was seen to work. */
  tree: string;
}

type StoredRepairs = Omit<KeptLessons, 'suiteWarnings'> & { suiteWarnings?: string[]; version: string };

const pathOf = (file: string) => join(dirname(file), '.learned.json');

export const keepLessons = (file: string, lessons: KeptLessons): Promise<void> =>
  writeAtomic(pathOf(file), JSON.stringify({ ...lessons, version: VERSION }));

export const hasLessons = (file: string): boolean => existsSync(file) && existsSync(pathOf(file));

export const forgetLessons = (file: string): Promise<void> => rm(pathOf(file), { force: true });

export async function keptLessons(file: string, detected: string): Promise<KeptLessons | undefined> {
  const kept = await readFile(pathOf(file), 'utf8')
    .then((text) => JSON.parse(text) as StoredRepairs)
    .catch(() => undefined);
  if (kept?.version !== VERSION || kept.detected !== detected) return undefined;
  // An older file does not say which of its changes left a suite out.
  return { suiteWarnings: kept.adjustments.withoutSuites ? kept.changes : [], ...kept };
}
