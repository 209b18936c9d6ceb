import { randomBytes } from 'node:crypto';
import { mkdir, rename, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

export const randomId = (bytes = 6): string => randomBytes(bytes).toString('hex');

/** Readers see the old file or the new one, never a part. */
export async function writeAtomic(path: string, data: Buffer | string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomId()}.tmp`;
  await writeFile(draft, data);
  await rename(draft, path);
}

export const isFolder = (path: string): Promise<boolean> =>
  stat(path).then(
    (info) => info.isDirectory(),
    () => false,
  );

/** One word for `sh`. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
