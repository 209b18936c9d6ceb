import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { MachineError } from '../util/errors.ts';
import { dependencyPath } from '../util/package.ts';
import { treeFile, type Tree, type TreeFile } from './tree.ts';

const Manifest = z.object({ dependencies: z.record(z.string(), z.string()).default({}) });

/** Some of the lab's own packages with all that they depend on, as a `node_modules` folder. */
export async function packagesTree(names: string[]): Promise<Tree> {
  const files = new Map<string, TreeFile>();
  for (const [place, folder] of await layOutPackages([...names])) await addPackage(files, place, folder);
  return files;
}

/**
 * Maps each package's path in the tree to its installed folder. A package is nested only if another version is at the
 * top.
 */
async function layOutPackages(names: string[]): Promise<Map<string, string>> {
  const places = new Map(names.sort().map((name) => [`node_modules/${name}`, installedFolder(name)]));
  for (const [place, folder] of places) {
    const { dependencies } = Manifest.parse(JSON.parse(await readFile(join(folder, 'package.json'), 'utf8')));
    for (const name of Object.keys(dependencies)) {
      const [top, found] = [`node_modules/${name}`, installedFolder(name, folder)];
      places.set((places.get(top) ?? found) === found ? top : `${place}/${top}`, found);
    }
  }
  return places;
}

function installedFolder(name: string, from?: string): string {
  const folder = dependencyPath(name, from);
  if (folder) return folder;
  throw new MachineError(`This Bugwalk lacks its package ${name}. Install it again.`);
}

async function addPackage(files: Map<string, TreeFile>, place: string, folder: string): Promise<void> {
  for (const entry of await readdir(folder, { recursive: true })) {
    const path = entry.replaceAll('\\', '/');
    // Builds for the Bare runtime, which tar-stream's packages bring for every platform.
    if (/(^|\/)node_modules\/|\.bare$/.test(path)) continue;
    const info = await stat(join(folder, entry));
    if (info.isFile())
      files.set(`${place}/${path}`, treeFile(await readFile(join(folder, entry)), !!(info.mode & 0o100)));
  }
}
