import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, isFolder, type Lab, type Tree } from '../../core/index.ts';
import {
  HOST_FILE,
  hostInTree,
  hostOf,
  hostWithFile,
  listHosts,
  readApp,
  recordHost,
  type Host,
} from '../../source/index.ts';
import { workspaceFile, type FileOptions, type WorkspaceFile } from './workspace-file.ts';

export interface PinnedHost extends WorkspaceFile {
  name: string;
  tree: Tree;
  /** Absent while the host file has a `problem`. */
  host?: Host;
  warnings: string[];
}

/**
 * Pins an app's tree, and writes its host file if it has none. It runs nothing of the app's. In a dry run, a host
 * that was added before keeps its tree, and so do its cases.
 */
export async function pinHost(lab: Lab, folder: string, options: FileOptions): Promise<PinnedHost> {
  if (!(await isFolder(folder)))
    throw new InputError(`${folder} is not a folder. Give the folder that holds the app.`);
  const dir = await realpath(folder);
  const { tree, leftOut } = await readApp(lab, dir);
  if (!tree.size) throw new InputError(`${folder} is empty. Give the folder that holds the app.`);
  const own = hostInTree(tree, dir);
  if (own && options.name)
    throw new InputError(`${join(dir, HOST_FILE)} names this host. Change it there, not with --name.`);
  if (own && options.detect)
    throw new InputError(`${join(dir, HOST_FILE)} is this app's own host file. Remove it to use --detect.`);
  const written: WorkspaceFile = own
    ? { file: join(dir, HOST_FILE), notes: [] }
    : await workspaceFile(lab, dir, tree, options);
  const { file, problem, unwritten } = written;
  const previewed = unwritten === undefined ? undefined : hostOf(tree, Buffer.from(unwritten), file);
  const host = problem ? undefined : (own ?? previewed ?? (await hostWithFile(tree, file)));
  const name = host?.file.name ?? problem?.name ?? '';

  const records = await listHosts(lab);
  const replaced = records.find((record) => record.name === name && record.dir !== dir);
  const known = records.find((record) => record.dir === dir);
  const record = { name, dir, file: own ? null : file };
  if (!options.dryRun || (!known && !replaced)) await recordHost(lab, record, tree);
  else if (known && !own && !replaced && !previewed)
    await recordHost(lab, record, await lab.blobs.getTree(known.snapshot));

  const warnings = leftOut.map(({ path, why }) => `Left out ${path}, which ${why}.`);
  if (replaced && !options.dryRun)
    warnings.unshift(`The name ${name} now means this folder, and no longer ${replaced.dir}.`);
  return { ...written, name, tree, host, warnings };
}
