import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LabCalls } from '../../../contract/calls.ts';
import { InputError, isFolder, readFolder, unsafePath, type Lab } from '../../core/index.ts';
import {
  captureEdit,
  CASE_FILE,
  copyOfCatalogCase,
  findCase,
  hostOfCase,
  isPart,
  makeScratchTree,
  newCase,
  plantedTree,
  plantOf,
  SCRATCH,
  scratchEdit,
  stemFor,
  type CasePlace,
} from '../../source/index.ts';

export const CATALOG_IS_FIXED = 'A case of the catalog cannot be edited. Make a copy of it.';

/** The full path of a part of a case, or of a file in its scratch tree. */
export function pathIn({ dir }: CasePlace, path: string): string {
  if (!unsafePath(path) && (isPart(path) || path.startsWith(`${SCRATCH}/`))) return join(dir, path);
  throw new InputError(`${path} is no part of a case. Begin the path with checks/, probes/ or ${SCRATCH}/.`);
}

async function editable(lab: Lab, reference: string): Promise<CasePlace> {
  const place = await findCase(lab, reference);
  if (place.origin === 'catalog') throw new InputError(CATALOG_IS_FIXED);
  return place;
}

export const authoringCalls = (lab: Lab) =>
  ({
    newCase: async ({ host, name }) => (await newCase(lab, host, undefined, stemFor(lab, name))).dir,

    async copyCase(reference) {
      const place = await findCase(lab, reference);
      // Another case may name its host by a relative path, or be someone else's code.
      if (place.origin !== 'catalog')
        throw new InputError('Only a case of the catalog needs a copy. Edit this one.');
      return copyOfCatalogCase(lab, place);
    },

    async listCaseFiles(reference) {
      const place = await findCase(lab, reference);
      const { tree } = await readFolder(place.dir, { skip: (path) => !isPart(path) });
      const paths = [...new Set([CASE_FILE, 'report.md', ...[...tree.keys()].sort()])];
      const scratch = join(place.dir, SCRATCH);
      if (!(await isFolder(scratch))) return { paths, uncaptured: null };
      try {
        const host = await hostOfCase(lab, place);
        const base = await plantedTree(lab, place.dir, host).catch(() => host.tree);
        const edit = await scratchEdit(lab, place.dir, host, base);
        const source = [...edit.tree.keys()]
          .filter((path) => host.scope.isSource(path) && existsSync(join(scratch, path)))
          .sort();
        return {
          paths: [...paths, ...source.map((path) => `${SCRATCH}/${path}`)],
          uncaptured: edit.changed,
          planted: !!(await plantOf(place.dir)),
        };
      } catch (error) {
        // The file at fault must stay in reach of the editor.
        if (error instanceof InputError) return { paths, uncaptured: [] };
        throw error;
      }
    },

    async removeCaseFile(reference, path) {
      const place = await editable(lab, reference);
      if (path === CASE_FILE) throw new InputError(`A case needs its ${CASE_FILE}.`);
      const kept = join(place.dir, 'removed', `${path}.${Date.now()}`);
      const file = pathIn(place, path);
      await mkdir(dirname(kept), { recursive: true });
      await rename(file, kept);
      return kept;
    },

    async makeScratch(reference) {
      const place = await editable(lab, reference);
      await makeScratchTree(lab, place.dir, await hostOfCase(lab, place));
    },

    async capture(reference, as) {
      const place = await editable(lab, reference);
      return captureEdit(lab, place.dir, await hostOfCase(lab, place), as);
    },
  }) satisfies Partial<LabCalls>;
