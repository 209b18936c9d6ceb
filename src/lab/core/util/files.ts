import { randomBytes } from 'node:crypto';
import { mkdir, open, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { draftName } from './drafts.ts';
import { codeOf } from './errors.ts';

export const randomId = (bytes = 6): string => randomBytes(bytes).toString('hex');

/**
 * Writes a file so that readers see the old content or the new, never a part. The file is synced to disk before this
 * returns. The draft is made in `drafts`, which must be on the same disk.
 */
export async function writeAtomic(
  path: string,
  data: Buffer | string,
  drafts = dirname(path),
): Promise<void> {
  const firstNewFolder = await mkdir(dirname(path), { recursive: true });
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
  // A directory entry is durable only once its folder is synced. The same holds for each new folder above the file.
  const top = dirname(resolve(firstNewFolder ?? path));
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

/** Quotes text as one word for `sh`. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Quotes one option for NODE_OPTIONS. */
export const nodeOption = (name: string, value: string): string =>
  `--${name}="${value.replace(/["\\]/g, '\\$&')}"`;
