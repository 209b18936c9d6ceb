import { rm } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import {
  draftName,
  draftParentFolder,
  freeName,
  MachineError,
  messageOf,
  outFolder,
  publishFolder,
  recordOrigin,
  setJobSubject,
  treeId,
  whileWriting,
  withFolderOrSibling,
  writeFolder,
  type RunningJob,
} from '../../core/index.ts';
import { rememberCase } from '../../source/index.ts';
import type { Admitted } from './tries.ts';

export const chooseCaseFolder = (specPath: string, out?: string): Promise<string> =>
  outFolder(out ?? freeName(`${basename(specPath, extname(specPath))}-case`));

/** Writes the winning case atomically, and links it to its admission and its race. Returns its folder. */
export const deliver = (race: RunningJob, admitted: Admitted, wanted: string): Promise<string> =>
  // Another job may have taken the folder since. The case's relative path to its host is also right from a sibling.
  withFolderOrSibling(wanted, (dir) => deliverTo(race, admitted, dir));

async function deliverTo(
  { id, store }: RunningJob,
  { kase, buggy, job }: Admitted,
  dir: string,
): Promise<string> {
  await recordOrigin(store, id, { buggy: treeId(buggy), caseId: kase.id, dir });
  const draft = join(draftParentFolder(dir), draftName('case'));
  try {
    await whileWriting(store, dir, () =>
      writeFolder(draft, kase.files).then(() => publishFolder(draft, dir)),
    );
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    throw new MachineError(
      `The winning case cannot be written to ${dir} (${messageOf(error)}). It is kept under ${join(store.dir, 'races', id)}.`,
    );
  }
  await setJobSubject(store, job, dir);
  await rememberCase(store, dir);
  return dir;
}
