import { randomBytes } from 'node:crypto';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { draftName } from './drafts.ts';
import { codeOf } from './errors.ts';

export const randomId = (bytes = 6): string => randomBytes(bytes).toString('hex');

/**
 * Readers see the old file or the new one, never a part, and the new one is on the disk when this answers. The
 * draft is made in `drafts`, on the same disk.
 */
export async function writeAtomic(
  path: string,
  data: Buffer | string,
  drafts = dirname(path),
): Promise<void> {
  const made = await mkdir(dirname(path), { recursive: true });
  const draft = join(drafts, draftName('file'));
  try {
    const file = await open(draft, 'w');
    await file
      .writeFile(data)
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  // A name is on the disk once its folder is, and so is the name of each new folder.
  const top = dirname(resolve(made ?? path));
  for (let name = resolve(path); name.length > top.length; name = dirname(name))
    await syncFolder(dirname(name));
}

/** Windows and some network file systems cannot sync a folder. */
async function syncFolder(path: string): Promise<void> {
  try {
    const folder = await open(path, 'r');
    await folder.sync().finally(() => folder.close());
  } catch (error) {
    if (!['EPERM', 'EACCES', 'EISDIR', 'EINVAL', 'ENOTSUP'].includes(codeOf(error) ?? '')) throw error;
  }
}

export const isFolder = (path: string): Promise<boolean> =>
  stat(path).then(
    (info) => info.isDirectory(),
    () => false,
  );

/** One word for `sh`. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** One option for NODE_OPTIONS, whatever its value holds. */
export const nodeOption = (name: string, value: string): string =>
  `--${name}="${value.replace(/["\\]/g, '\\$&')}"`;
