// A case may describe its bug with `plant:` instead of a patch, and so contain none of its host's code.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { Plant } from '../../../contract/case.ts';
import { RECORD_FILE } from '../../../contract/record.ts';
import {
  decodeText,
  filterTree,
  InputError,
  keyOf,
  LIMITS,
  listFolder,
  makePatch,
  parseYaml,
  plural,
  readLimited,
  someOf,
  treeFile,
  treeId,
  type Store,
  type Tree,
} from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import { plant } from '../shape/plant.ts';
import { loadShapes, shapesFolder } from '../shape/shapes.ts';
import { findSites, type Site } from '../shape/sites.ts';
import { CASE_FILE, caseOf, type Case } from './case.ts';

type Workspace = Pick<Store, 'dir'>;

/**
 * Returns the case as jobs and exports store it: with a bug.patch in place of `plant:`, so that nothing later depends
 * on this workspace's shapes. `dir` is used only in errors.
 */
export async function withBug(workspace: Workspace, kase: Case, host: Host, dir: string): Promise<Case> {
  if (!kase.file.plant || kase.files.has('bug.patch')) return kase;
  const { buggy } = await plantIn(workspace, host, kase.file.plant, dir);
  const document = parseDocument(decodeText(kase.files.get(CASE_FILE)?.bytes ?? Buffer.alloc(0)));
  document.delete('plant');
  const files = new Map(kase.files)
    .set(CASE_FILE, treeFile(document.toString({ lineWidth: 0 })))
    .set('bug.patch', treeFile(await makePatch(host.tree, buggy)));
  const made = madeProbesDir(workspace, kase, host, buggy);
  for (const name of await listFolder(made))
    if (name.endsWith('.patch')) files.set(`probes/${name}`, treeFile(await readFile(join(made, name))));
  return { ...caseOf(files, dir), file: kase.file };
}

/** The folder of the probes that the lab made for exactly this case, host and bug, for a case with `plant:`. */
export function madeProbesDir(workspace: Workspace, written: Case, host: Host, buggy: Tree): string {
  // A record is made after the probes, and does not outdate them.
  const id = treeId(filterTree(written.files, (path) => path !== `checks/${RECORD_FILE}`));
  return join(workspace.dir, 'probes', keyOf(id, host.id, treeId(buggy)).slice(0, 32));
}

/** Reads `plant:` from a case's folder. The rest of its case.yaml may still be a draft. */
export async function readPlant(dir: string): Promise<Plant | undefined> {
  const path = join(dir, CASE_FILE);
  return parseYaml(await readLimited(path, LIMITS.yamlBytes), path, z.object({ plant: Plant.optional() }))
    .plant;
}

/** The one site that `plant:` names, and the host's tree with its bug. */
export async function plantIn(
  workspace: Workspace,
  host: Host,
  wanted: Plant,
  dir: string,
): Promise<{ site: Site; buggy: Tree }> {
  const fault = (message: string) => new InputError(`${join(dir, CASE_FILE)}: \`plant\` ${message}`);
  const shape = (await loadShapes([shapesFolder(workspace.dir)])).find(({ id }) => id === wanted.shape);
  if (!shape)
    throw fault(
      `names the shape ${wanted.shape}, which is not known. \`bugwalk shapes\` lists them; your own go in ${shapesFolder(workspace.dir)}.`,
    );
  const file = wanted.file.replaceAll('\\', '/').replace(/^\.\//, '');
  if (!host.tree.has(file) || !host.scope.isSource(file))
    throw fault(
      `names ${file}, which is not a source file of ${host.file.name}. Give a path from the app's folder, inside ${host.file.source.join(', ')}.`,
    );

  const inFile = findSites(host.tree, (path) => path === file, [shape]);
  const sites = inFile.filter((site) => wanted.function === undefined || site.function === wanted.function);
  const where = wanted.function === undefined ? file : `${wanted.function} of ${file}`;
  const describeSite = (site: Site) => `line ${site.line}${site.function ? ` in ${site.function}` : ''}`;
  if (!sites.length) {
    const remedy = inFile.length
      ? `It fits ${someOf(inFile.map(describeSite), 10)}. Correct \`function\`.`
      : `Correct the file or the shape, or add the version of ${host.file.name} that the case was written for.`;
    throw fault(`finds no site of ${shape.id} in ${where}. ${remedy}`);
  }
  const site = sites[(wanted.occurrence ?? 1) - 1];
  if (!site || (sites.length > 1 && !wanted.occurrence)) {
    const choices = sites.map((each, index) => `\n  occurrence: ${index + 1}  # ${describeSite(each)}`);
    throw fault(
      `finds ${plural(sites.length, 'site')} of ${shape.id} in ${where}. Choose with one of these, under \`plant\`:${choices.join('')}`,
    );
  }

  const buggy = plant(host.tree, [site], (path) => host.scope.isSource(path));
  if (buggy) return { site, buggy };
  throw fault(
    `cannot leave tidy code at ${file}:${site.line}. Choose another site, or write a bug.patch with \`bugwalk capture\` instead.`,
  );
}
