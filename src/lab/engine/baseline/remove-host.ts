import { existsSync } from 'node:fs';
import { readdir, realpath, rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { RemovedHost } from '../../../contract/host-removal.ts';
import { InputError, packagePath, runningJobKind, type Store } from '../../core/index.ts';
import {
  forgetHost,
  HOST_FILE,
  knownCases,
  listHosts,
  readCaseHeading,
  type HostRecord,
} from '../../source/index.ts';
import { isEdited } from './workspace-file.ts';

/** Forgets an added host. The app's folder, cases, verdicts and the ledger stay, and so does what the user wrote. */
export async function removeHost(store: Store, reference: string): Promise<RemovedHost> {
  const host = await addedHost(store, reference);
  const running = await runningJobKind(store, host.name);
  if (running) throw new InputError(`A ${running} of ${host.name} is running. Stop it, or wait for its end.`);

  const cases = await casesOn(store, host);
  await forgetHost(store, host.name);
  return { name: host.name, dir: host.dir, kept: await removeOwnFiles(store, host), cases };
}

async function addedHost(store: Store, reference: string): Promise<HostRecord> {
  const hosts = await listHosts(store);
  const folder = await realpath(reference).catch(() => resolve(reference));
  const host =
    hosts.find(({ name }) => name.normalize() === reference.normalize()) ??
    hosts.find(({ dir }) => dir === folder);
  if (host) return host;
  if ((await readdir(packagePath('resources', 'hosts'))).includes(reference))
    throw new InputError(`${reference} comes with Bugwalk, and cannot be removed.`);
  const names = hosts.map(({ name }) => name).join(', ');
  throw new InputError(
    `"${reference}" is not an added host. ${names ? `The added ones are: ${names}.` : 'None has been added.'}`,
  );
}

/** The known cases that cannot run without the record: those that give its name, or a folder with no host file. */
async function casesOn(store: Store, { name, dir, file }: HostRecord): Promise<string[]> {
  const cases = (await knownCases(store)).filter(({ origin }) => origin !== 'imported');
  return cases
    .map((place) => readCaseHeading(place.dir))
    .filter(
      ({ host, dir: from }) => host.normalize() === name.normalize() || (file && resolve(from, host) === dir),
    )
    .map((heading) => heading.dir);
}

/** Deletes what the lab wrote for the host, and returns the files that it leaves: edits and their backups. */
async function removeOwnFiles(store: Store, { file }: HostRecord): Promise<string[]> {
  const folder = file && dirname(file);
  if (!folder || dirname(folder) !== join(store.dir, 'hosts') || !existsSync(folder))
    return file && existsSync(file) ? [file] : [];
  const hasEdits = await isEdited(file);
  // The lab's notes on the file are hidden files.
  const isUsers = (name: string) => (name === HOST_FILE ? hasEdits : !name.startsWith('.'));
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const kept = paths.filter((path) => isUsers(basename(path)));
  for (const path of kept.length ? paths.filter((each) => !kept.includes(each)) : [folder])
    await rm(path, { recursive: true, force: true });
  return kept;
}
