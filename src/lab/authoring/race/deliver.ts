import { existsSync } from 'node:fs';
import { realpath, rm } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import {
  draftName,
  draftsFor,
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
  type Store,
} from '../../core/index.ts';
import { findHost, rememberCase, type Host } from '../../source/index.ts';
import type { Admitted } from './tries.ts';

export const folderFor = (specPath: string, out?: string): Promise<string> =>
  outFolder(out ?? freeName(`${basename(specPath, extname(specPath))}-case`));

/** How a case.yaml in `dir` names the host that a spec names. */
export async function hostReference(
  store: Store,
  host: Host,
  given: string,
  specPath: string,
  dir: string,
): Promise<string> {
  if ((await findHost(store, host.file.name, dir))?.id === host.id) return host.file.name;
  const [folder = given] = [given, given.replaceAll('\\', '/')]
    .map((path) => resolve(dirname(specPath), path))
    .filter(existsSync);
  return relative(dir, await realpath(folder));
}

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
  const draft = join(draftsFor(dir), draftName('case'));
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
