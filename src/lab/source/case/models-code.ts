// Detects code that a model wrote in a case, even after the case's folder has moved.
import { join, sep } from 'node:path';
import {
  deliveredCaseIds,
  hasJobWithIdPrefix,
  subtree,
  wasDeliveredByRace,
  type Store,
  type Tree,
} from '../../core/index.ts';
import { hasModelsMark } from '../host/model-mark.ts';
import type { Case } from './case.ts';

/** How `evaluation probe` names a probe: its kind, the start of the evaluation's id, and the attempt. */
const ATTEMPT_PROBE = /^probes\/[a-z]+-([0-9a-f]{6})-\d+\.patch$/;

/** Whether the files themselves carry the mark. This works in any workspace. */
export const isMarkedAsModels = (files: Tree): boolean =>
  [...files.values()].some(({ bytes }) => hasModelsMark(bytes.toString()));

/** Whether this is a race's try or case, or a case with a solver's patch. The database also knows unmarked ones. */
export async function holdsModelsCode(
  store: Store,
  dir: string,
  { id, files }: Pick<Case, 'id' | 'files'>,
): Promise<boolean> {
  if (isMarkedAsModels(files) || dir.startsWith(join(store.dir, 'races') + sep)) return true;
  const evaluations = [...files.keys()].flatMap((path) => ATTEMPT_PROBE.exec(path)?.[1] ?? []);
  return (
    (await wasDeliveredByRace(store, dir, id)) ||
    (await store.db.query('SELECT 1 FROM probed_cases WHERE dir = ?', dir)).length > 0 ||
    (await hasJobWithIdPrefix(store, 'evaluate', evaluations)) ||
    (await isEditOfRacedCase(store, files))
  );
}

/** A move often needs an edit of `host` in case.yaml, which changes the case's id but not its bug or its checks. */
async function isEditOfRacedCase(store: Store, files: Tree): Promise<boolean> {
  const bug = files.get('bug.patch');
  if (!bug) return false;
  const checks = [...subtree(files, 'checks').values()];
  for (const id of await deliveredCaseIds(store)) {
    // A tree's blob lists the hashes of its files.
    const listing = String(await store.blobs.get(id).catch(() => ''));
    if (listing.includes(bug.hash) && checks.some(({ hash }) => listing.includes(hash))) return true;
  }
  return false;
}
