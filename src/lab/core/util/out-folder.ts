// Checks and fills an output folder whose path the user has chosen.
import { existsSync } from 'node:fs';
import { access, constants, readdir, realpath, rename, rmdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { codeOf, InputError } from './errors.ts';
import { isFolder } from './files.ts';

/**
 * Files that do not make a folder count as used: those of file managers, disks and git, and the lab's drafts and
 * leases.
 */
const CLUTTER =
  /^(\.DS_Store|\._.*|\.localized|\.directory|Thumbs\.db|desktop\.ini|lost\+found|\.(git)?keep|\.lease-\w+|\.bugwalk-\w+-\w+-\d+-\w+)$/i;

export const isClutter = (name: string): boolean => CLUTTER.test(name);

export const isFree = async (dir: string): Promise<boolean> =>
  !existsSync(dir) || ((await isFolder(dir)) && (await readdir(dir)).every(isClutter));

/** Throws unless `out` can be written. Returns the nearest folder that exists, from `out` upwards. */
export async function requireWritable(out: string): Promise<string> {
  let folder = resolve(out);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  const refusal = (why: string) =>
    new InputError(`Nothing can be written in ${folder}: ${why}. Choose another folder.`);
  if (!(await isFolder(folder))) throw refusal('it is a file');
  await access(folder, constants.W_OK | constants.X_OK).catch((error: unknown) => {
    throw refusal(codeOf(error) === 'EROFS' ? 'its disk is read-only' : 'it is read-only for you');
  });
  return folder;
}

/** Returns the real path of a new or empty output folder. A job calls this before it spends anything. */
export async function outFolder(out: string): Promise<string> {
  const dir = resolve(out);
  if (!(await isFree(dir))) throw new InputError(`${dir} already holds files. Give a new folder as --out.`);
  const nearest = await requireWritable(dir);
  return join(await realpath(nearest), relative(nearest, dir));
}

/** Where to make the draft of an output folder: inside that folder if it exists, since its parent may be read-only. */
export const draftParentFolder = (dir: string): string => (existsSync(dir) ? dir : dirname(dir));

/**
 * Renames a draft to the output folder. An existing folder is filled instead of replaced, because it may be a mount, a
 * link or a shell's working folder.
 */
export async function publishFolder(draft: string, dir: string): Promise<void> {
  if (!existsSync(dir)) return rename(draft, dir);
  if (!(await isFree(dir))) throw new InputError(`${dir} has been given other files meanwhile.`);
  for (const name of await readdir(draft)) await rename(join(draft, name), join(dir, name));
  await rmdir(draft);
}

export function freeName(stem: string): string {
  for (let count = 1; ; count++) {
    const name = count > 1 ? `${stem}-${count}` : stem;
    if (!existsSync(name)) return name;
  }
}
