import { randomBytes } from 'node:crypto';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { draftName } from './drafts.ts';

export const randomId = (bytes = 6): string => randomBytes(bytes).toString('hex');

/** Readers see the old file or the new one, never a part. The draft is made in `drafts`, on the same disk. */
export async function writeAtomic(
  path: string,
  data: Buffer | string,
  drafts = dirname(path),
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(drafts, draftName('file'));
  try {
    await writeFile(draft, data);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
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
