// An added host is a pinned tree, but work on real bugs needs the app as it is now in its folder.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, isFolder, type Store } from '../../core/index.ts';
import { HOST_FILE, type Host } from './host.ts';
import { hostInTree, hostWithFile, listHosts, readApp } from './registry.ts';

/** Returns the host with its folder's current tree. `found` is the result of `findHost` for `reference` and `from`. */
export async function hostWithCurrentTree(
  store: Store,
  reference: string,
  found: Host,
  from = '.',
): Promise<{ host: Host; warning?: string }> {
  const records = await listHosts(store);
  const path = resolve(from, reference);
  const folder = existsSync(join(path, HOST_FILE)) ? '' : await realpath(path).catch(() => '');
  const added =
    records.find(({ name }) => name.normalize() === reference.normalize()) ??
    records.find(({ dir }) => dir === folder);
  if (!added) return { host: found };

  const { name, dir, file } = added;
  const tree = (await isFolder(dir)) && (await readApp(store, dir)).tree;
  const host = tree && (file ? await hostWithFile(tree, file) : hostInTree(tree, dir));
  if (!host)
    throw new InputError(
      `${name} was added from ${dir}, which no longer holds it. Run \`bugwalk host add\` on its folder.`,
    );
  const warning = `${dir} has changed since ${name} was added, and is taken as it is now. Cases use the older tree until you run \`bugwalk host add\` on it again.`;
  return { host, ...(host.id !== found.id && { warning }) };
}
