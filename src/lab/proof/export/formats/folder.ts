// Writes a set of tasks. It replaces an earlier set, and touches no folder that holds anything else.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import {
  codeOf,
  compareText,
  draftName,
  InputError,
  isClutter,
  LIMITS,
  MachineError,
  messageOf,
  readLimited,
  requireWritable,
  someOf,
  sweepDrafts,
  treeOf,
  wouldReplace,
  writeAtomic,
  writeFolder,
  type Tree,
} from '../../../core/index.ts';

/** The index of the set's files. A folder without it is not a complete set. */
export const SET_INDEX = 'bugwalk-tasks.json';
const DRAFT = '.bugwalk-export-';
/** Lists the files of both sets while one replaces the other, so that the next export may finish after a kill. */
const UNFINISHED = `${DRAFT}unfinished-set`;
const Index = z.object({ files: z.array(z.string()) });

/** `write` adds files as it makes them, and returns the index's other fields. Returns the paths of all files. */
export async function placeSet(
  dir: string,
  write: (add: (files: Tree) => Promise<void>) => Promise<object>,
): Promise<string[]> {
  const exists = await checkSetFolder(dir);
  const draft = join(exists ? dir : dirname(dir), draftName('export'));
  const [fresh, old] = [join(draft, 'new'), join(draft, 'old')];
  const files: string[] = [];
  try {
    await sweepDrafts(dirname(draft));
    await mkdir(old, { recursive: true });
    const about = await write(async (tree) => {
      await writeFolder(fresh, tree);
      files.push(...tree.keys());
    });
    files.sort(compareText);
    await writeFolder(fresh, treeOf({ [SET_INDEX]: `${JSON.stringify({ ...about, files }, null, 2)}\n` }));
    if (!exists) await rename(fresh, dir);
    else {
      // A folder that exists stays in place, because it may be a mount, a link or a shell's working folder.
      await checkSetFolder(dir);
      await writeAtomic(
        join(dir, UNFINISHED),
        JSON.stringify({ files: [...(await listedFiles(dir)), ...files] }),
        draft,
      );
      const indexFirst = async (folder: string) =>
        (await readdir(folder))
          .filter((name) => !name.startsWith('.') && !isClutter(name))
          .sort((a, b) => Number(b === SET_INDEX) - Number(a === SET_INDEX));
      for (const name of await indexFirst(dir)) await rename(join(dir, name), join(old, name));
      for (const name of (await indexFirst(fresh)).reverse())
        await rename(join(fresh, name), join(dir, name));
      await rm(join(dir, UNFINISHED));
    }
    return [...files, SET_INDEX];
  } catch (error) {
    throw explainWriteError(dir, error);
  } finally {
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
  }
}

/** Returns whether the folder exists. Throws if it has a file that no earlier set lists, but for hidden files at its top. */
export async function checkSetFolder(dir: string): Promise<boolean> {
  await requireWritable(dir);
  const listed = new Set([SET_INDEX, ...(await listedFiles(dir))]);
  const folders = new Set(
    [...listed].flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
  const others: string[] = [];
  async function scan(prefix: string): Promise<void> {
    for (const entry of await readdir(join(dir, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      const stays = path.startsWith(DRAFT) || (listed.size > 1 && path.startsWith('.'));
      if (stays || isClutter(entry.name)) continue;
      if (entry.isDirectory() && folders.has(path)) await scan(`${path}/`);
      else if (!entry.isFile() || !listed.has(path) || listed.size === 1) others.push(path);
    }
  }
  try {
    await scan('');
  } catch (error) {
    if (codeOf(error) === 'ENOENT' && !existsSync(dir)) return false;
    throw explainWriteError(dir, error);
  }
  if (!others.length) return true;
  throw new InputError(
    `${dir} holds ${someOf(others.sort(compareText))}, which no earlier export of a set wrote. Choose a new or empty folder.`,
  );
}

const EarlierSet = z.object({
  format: z.string(),
  tasks: z.array(z.object({ id: z.string(), name: z.string() })),
});

/** Refuses to replace an earlier set by one that lacks any of its tasks, or has another format. */
export async function requireNoTaskLost(dir: string, format: string, tasks: { id: string }[]): Promise<void> {
  const earlier = await readLimited(join(dir, SET_INDEX), LIMITS.reportBytes)
    .then((bytes) => EarlierSet.parse(JSON.parse(String(bytes))))
    .catch(() => undefined);
  if (!earlier) return;
  if (earlier.format !== format) throw wouldReplace(`${dir} holds a set in the format ${earlier.format}.`);
  const ids = new Set(tasks.map(({ id }) => id));
  const lost = earlier.tasks.filter(({ id }) => !ids.has(id)).map(({ name }) => name);
  if (lost.length)
    throw wouldReplace(`${dir} holds a set with tasks that this one lacks or changes: ${someOf(lost)}.`);
}

async function listedFiles(dir: string): Promise<string[]> {
  const lists = [SET_INDEX, UNFINISHED].map((name) =>
    readLimited(join(dir, name), LIMITS.reportBytes)
      .then((bytes) => Index.parse(JSON.parse(String(bytes))).files)
      .catch(() => []),
  );
  return (await Promise.all(lists)).flat();
}

function explainWriteError(dir: string, error: unknown): unknown {
  const code = codeOf(error);
  if (!code) return error;
  const cause = `The tasks cannot be written to ${dir} (${messageOf(error)}).`;
  return ['ENOSPC', 'EDQUOT', 'EIO'].includes(code)
    ? new MachineError(`${cause} Check that the disk works and has room.`)
    : new InputError(`${cause} Choose another folder.`);
}
