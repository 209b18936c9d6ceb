// The folder for a fix's patches and reports. A stopped job writes it too, and the job that resumes it writes over that.
import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  fillFolder,
  freeName,
  isClutter,
  isFolder,
  numberedNames,
  outFolder,
  readEntriesOfType,
  treeId,
  treeOf,
  withFolderOrSibling,
  type RunningJob,
  type Store,
  type Tree,
} from '../../core/index.ts';

/** Two patches and two reports. */
const MAX_RESULT_FILES = 4;

/** Returns the names of the folder's files if they are exactly what one of these jobs wrote, so nobody has edited them. */
async function filesLeftBy(
  store: Store,
  jobs: readonly string[],
  dir: string,
): Promise<string[] | undefined> {
  const written = await readEntriesOfType(store, jobs, 'result_written');
  if (!written.length || !(await isFolder(dir))) return undefined;
  const entries = (await readdir(dir, { withFileTypes: true })).filter(({ name }) => !isClutter(name));
  if (entries.length > MAX_RESULT_FILES || !entries.every((entry) => entry.isFile())) return undefined;
  const files: Record<string, Buffer> = {};
  for (const { name } of entries) files[name] = await readFile(join(dir, name));
  return written.some(({ tree }) => tree === treeId(treeOf(files))) ? Object.keys(files) : undefined;
}

/** Checks `out`, or chooses a new folder that is named after `stem`, before anything is spent. */
export async function chooseResultFolder(
  store: Store,
  resumedJobs: readonly string[],
  { out, stem }: { out?: string; stem: string },
): Promise<string> {
  const names = numberedNames(stem);
  const candidates = out === undefined ? [] : [out];
  if (out === undefined) for (let count = 1; existsSync(names(count)); count++) candidates.push(names(count));
  for (const dir of candidates) if (await filesLeftBy(store, resumedJobs, dir)) return realpath(dir);
  return outFolder(out ?? freeName(stem));
}

/** Writes the files in `wanted`, or in a new sibling if another run or a person has put files there. Returns the folder. */
export async function writeResultFolder(job: RunningJob, wanted: string, files: Tree): Promise<string> {
  const outdated = await filesLeftBy(job.store, job.resumedJobs ?? [], wanted);
  for (const name of outdated ?? []) await rm(join(wanted, name));
  job.emit({ type: 'result_written', tree: treeId(files) });
  return withFolderOrSibling(wanted, (free) => fillFolder(free, files));
}
