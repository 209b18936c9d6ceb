import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { dependencyPath, treeFile, versionAt, type Tree, type TreeFile } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { parseJsonFile } from './manifests.ts';

const versions = z.record(z.string(), z.string()).optional();
const Manifest = z.object({ dependencies: versions, devDependencies: versions, scripts: versions });
const Lock = z.object({
  packages: z.record(
    z.string(),
    Manifest.extend({
      version: z.string().optional(),
      optional: z.boolean().optional(),
      hasInstallScript: z.boolean().optional(),
      bin: versions,
    }),
  ),
});

/**
 * What `npm ci` would install, taken from the lab's own packages, if the lab has each one at its locked
 * version and no script would run. This is what lets the bundled host install with no network.
 */
export async function lentPackages({ file, tree }: Host): Promise<Tree | undefined> {
  const manifest = parseJsonFile(Manifest, tree.get('package.json'));
  const lock = parseJsonFile(Lock, tree.get('package-lock.json'));
  if (file.install !== 'npm ci' || !manifest || !lock) return undefined;
  const { '': root, ...packages } = lock.packages;
  const dependencyList = ({ dependencies, devDependencies }: z.infer<typeof Manifest> = {}) =>
    JSON.stringify(Object.entries({ ...dependencies, ...devDependencies }).sort());
  const hasScripts = Object.keys(manifest.scripts ?? {}).some((name) =>
    /^(pre|post)?(install|prepare)$/.test(name),
  );
  if (hasScripts || dependencyList(root) !== dependencyList(manifest)) return undefined;

  const found: { path: string; folder: string; bin: Record<string, string> }[] = [];
  for (const [path, { version, optional, hasInstallScript, bin = {} }] of Object.entries(packages)) {
    if (optional) continue;
    const name = /^node_modules\/((?:@\w[\w.-]*\/)?\w[\w.-]*)$/.exec(path)?.[1];
    const folder =
      name &&
      [undefined, ...found.map((other) => other.folder)]
        .map((from) => dependencyPath(name, from))
        .find(Boolean);
    if (!folder || hasInstallScript || versionAt(folder) !== version) return undefined;
    if (
      !Object.entries(bin)
        .flat()
        .every((word) => /^\w[\w./-]*$/.test(word) && !word.includes('..'))
    )
      return undefined;
    found.push({ path, folder, bin });
  }
  if (!found.length) return undefined;

  const files = new Map<string, TreeFile>();
  for (const { path, folder, bin } of found) {
    for (const entry of await readdir(folder, { recursive: true })) {
      const full = join(folder, entry);
      const info = await stat(full);
      if (info.isFile())
        files.set(`${path}/${relative(folder, full)}`, treeFile(await readFile(full), !!(info.mode & 0o100)));
    }
    for (const [name, script] of Object.entries(bin)) {
      const shim = `#!/bin/sh\nexec node "$(dirname "$0")/../../${path}/${script}" "$@"\n`;
      files.set(`node_modules/.bin/${name}`, treeFile(shim, true));
    }
  }
  return files;
}
