// Detects code that a model wrote in a case, even after the case's folder has moved.
import { join, sep } from 'node:path';
import { z } from 'zod';
import { deliveredCases, hasJobWithIdPrefix, subtree, type Store, type Tree } from '../../core/index.ts';
import { hasModelsMark } from '../host/model-mark.ts';
import type { Case } from './case.ts';

/** How `evaluation probe` names a probe: its kind, the start of the evaluation's id, and the attempt. */
const ATTEMPT_PROBE = /^probes\/[a-z]+-([0-9a-f]{6})-\d+\.patch$/;

/** Whether the files themselves carry the mark. This works in any workspace. */
export const isMarkedAsModels = (files: Tree): boolean =>
  [...files.values()].some(({ bytes }) => hasModelsMark(bytes.toString()));

/** All that the detection needs from a case's files. `bug` and `checks` are hashes. */
export const ModelSigns = z.object({
  id: z.string(),
  isMarked: z.boolean(),
  evaluations: z.array(z.string()),
  bug: z.string().optional(),
  checks: z.array(z.string()),
});
export type ModelSigns = z.infer<typeof ModelSigns>;

export const modelSignsOf = ({ id, files }: Pick<Case, 'id' | 'files'>): ModelSigns => ({
  id,
  isMarked: isMarkedAsModels(files),
  evaluations: [...files.keys()].flatMap((path) => ATTEMPT_PROBE.exec(path)?.[1] ?? []),
  bug: files.get('bug.patch')?.hash,
  checks: [...subtree(files, 'checks').values()].map(({ hash }) => hash),
});

/** Whether this is a race's try or case, or a case with a solver's patch. The database also knows unmarked ones. */
export const holdsModelsCode = async (
  store: Store,
  dir: string,
  kase: Pick<Case, 'id' | 'files'>,
): Promise<boolean> => (await modelsCodeDetector(store))(dir, modelSignsOf(kase));

/** As `holdsModelsCode`, for many cases: it reads the workspace's races and probes once. */
export async function modelsCodeDetector(
  store: Store,
): Promise<(dir: string, signs: ModelSigns) => Promise<boolean>> {
  const delivered = await deliveredCases(store);
  const probed = await store.db.query<{ dir: string }>('SELECT dir FROM probed_cases');
  const dirs = new Set([...delivered, ...probed].map(({ dir }) => dir));
  const ids = new Set(delivered.map(({ caseId }) => caseId));
  // A tree's blob lists the hashes of its files.
  const listings: string[] = [];
  for (const id of ids) listings.push(String(await store.blobs.get(id).catch(() => '')));
  const races = join(store.dir, 'races') + sep;

  /** A move often needs an edit of `host` in case.yaml, which changes the case's id but not its bug or its checks. */
  const isEditOfRacedCase = ({ bug, checks }: ModelSigns) =>
    !!bug &&
    listings.some((listing) => listing.includes(bug) && checks.some((hash) => listing.includes(hash)));

  return async (dir, signs) =>
    signs.isMarked ||
    dir.startsWith(races) ||
    dirs.has(dir) ||
    ids.has(signs.id) ||
    isEditOfRacedCase(signs) ||
    (signs.evaluations.length > 0 && hasJobWithIdPrefix(store, 'evaluate', signs.evaluations));
}
