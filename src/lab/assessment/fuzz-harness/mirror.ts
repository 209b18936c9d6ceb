import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isLeftOut } from './find.ts';

/**
 * Copies a project to the same absolute path below `root`. Files that .gitignore covers are included, because builds
 * and seeds often are ignored. Its `node_modules` and everything outside it are symlinked, so that workspaces and
 * `../sibling` resolve as usual.
 */
export async function mirror(project: string, root: string, signal: AbortSignal): Promise<string> {
  async function copy(folder: string): Promise<void> {
    await mkdir(join(root, folder), { recursive: true });
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      signal.throwIfAborted();
      const [from, to] = [join(folder, entry.name), join(root, folder, entry.name)];
      if (entry.name === 'node_modules') await symlink(from, to);
      else if (entry.isSymbolicLink()) await symlink(await readlink(from), to);
      else if (entry.isFile()) await copyFile(from, to, constants.COPYFILE_FICLONE);
      else if (entry.isDirectory() && !isLeftOut(from)) await copy(from);
    }
  }
  await copy(project);

  for (let inner = project; inner !== dirname(inner); inner = dirname(inner)) {
    for (const name of await readdir(dirname(inner)).catch(() => [])) {
      const from = join(dirname(inner), name);
      if (name === basename(inner) || name === '.git') continue;
      // Cargo writes to a workspace's lock file.
      await (name === 'Cargo.lock' ? copyFile : symlink)(from, join(root, from));
    }
  }
  return join(root, project);
}
