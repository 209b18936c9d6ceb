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

export const folderFor = (specPath: string, out?: string): Promise<string> =>
  outFolder(out ?? freeName(`${basename(specPath, extname(specPath))}-case`));

/** Writes the winning case whole or not at all, and ties it to its admission and its race. Answers with its folder. */
export const deliver = (race: RunningJob, admitted: Admitted, wanted: string): Promise<string> =>
  // Another job may have taken the folder since. A sibling names the host by the same path.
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
