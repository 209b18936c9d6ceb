// One install serves every tree. Files that it generated from source are regenerated for a tree that changes that source.
import { posix } from 'node:path';
import { z } from 'zod';
import { someOf, treeOf, type Tree } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { CopyFailure, type CopyBench } from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { findGenerators } from './generators.ts';
import { widestScope } from './install-keys.ts';
import { parseJsonFile } from './manifests.ts';
import { filesReadBy } from './reads.ts';
import { unreachableServices } from './variables.ts';

const INPUTS_FILE = 'install-inputs.json';
const MAX_INPUTS_BYTES = 2 ** 27;

const Inputs = z.object({
  /** False if the file system keeps no access times, and so every file counts as read. */
  exact: z.boolean(),
  /** The hash of each file that the install read, and null for the others of their folders. */
  files: z.record(z.string(), z.string().nullable()),
});

/** Records in an install's sandbox which files the install read. */
export async function recordInstallInputs(
  { tree }: Host,
  sandbox: Sandbox,
  read?: Set<string>,
): Promise<void> {
  const inputs = [...tree].filter(([path]) => read?.has(path) ?? true);
  const folders = new Set(inputs.map(([path]) => posix.dirname(path)));
  const siblings = [...tree.keys()].filter((path) => folders.has(posix.dirname(path)));
  if (!inputs.some(([path]) => widestScope.isSource(path))) return;
  const files = Object.fromEntries([
    ...siblings.map((path) => [path, null] as const),
    ...inputs.map(([path, { hash }]) => [path, hash] as const),
  ]);
  await sandbox.put(treeOf({ [INPUTS_FILE]: JSON.stringify({ exact: !!read, files }) }));
}

/** Reruns the install's generators if `tree` changes their inputs. The sandbox holds the install, and has just got `tree`. */
export async function regenerate(
  bench: CopyBench,
  copy: string,
  sandbox: Sandbox,
  tree: Tree,
): Promise<void> {
  const { host } = bench;
  const bytes = await sandbox.get(INPUTS_FILE, MAX_INPUTS_BYTES);
  const inputs = bytes && parseJsonFile(Inputs, { bytes });
  if (!inputs) return;
  // The recorded hashes would show a solver which file has the bug.
  await sandbox.put(treeOf({ [INPUTS_FILE]: '' }));

  const files = new Map(Object.entries(inputs.files));
  const read = [...files.keys()].filter((path) => files.get(path) && host.scope.isSource(path));
  const edited = read.filter((path) => tree.get(path)?.hash !== files.get(path));
  // A generator may read all of a folder.
  const folders = new Set(read.map((path) => posix.dirname(path)));
  const added = [...tree.keys()].filter(
    (path) => !files.has(path) && folders.has(posix.dirname(path)) && host.scope.isSource(path),
  );
  const changed = [...edited, ...added];
  if (!changed.length) return;

  async function runAsBuild(build?: string): Promise<void> {
    const options = commandOptions(bench, unreachableServices(host.file), '');
    const withBuild = { ...bench, host: { ...host, file: { ...host.file, build } } };
    await runStep(withBuild, copy, sandbox, 'build', options).catch((error: unknown) => {
      if (!(error instanceof CopyFailure)) throw error;
      const why = `The install reads ${someOf(changed)}, which this tree changes, so its scripts ran again, with no network. A host whose scripts cannot do that must run them as \`build\`, not in \`install\`.`;
      throw new CopyFailure(error.code, `${why} ${error.message}`);
    });
  }
  const { own, ofDependencies } = findGenerators(host, (path) => !!files.get(path), changed);
  const readAgain = await filesReadBy(bench, sandbox, () => runAsBuild(own));
  // An input that the app's own scripts did not read again was read by a dependency's script.
  const wasNotReadAgain = (path: string) => tree.has(path) && !readAgain?.has(path);
  if (inputs.exact && readAgain && edited.some(wasNotReadAgain)) await runAsBuild(ofDependencies);
}
