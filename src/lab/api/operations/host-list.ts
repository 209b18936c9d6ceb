import { readdir } from 'node:fs/promises';
import type { LabCalls } from '../../../contract/calls.ts';
import { listBaselineJobs, packagePath, type Store } from '../../core/index.ts';
import { findHost, HOST_FILE, listHosts } from '../../source/index.ts';

/** `file` is the host file in the workspace, or null if the app has its own. */
interface KnownHost {
  name: string;
  dir: string;
  file: string | null;
  bundled: boolean;
}

/** The added hosts, then the bundled ones whose names they have not taken. */
export async function listKnownHosts(store: Store): Promise<KnownHost[]> {
  const added = await listHosts(store);
  const bundled = (await readdir(packagePath('resources', 'hosts'))).filter(
    (name) => !added.some((host) => host.name === name),
  );
  return [
    ...added.map(({ name, dir, file }) => ({ name, dir, file, bundled: false })),
    ...bundled.map((name) => ({
      name,
      dir: packagePath('resources', 'hosts', name),
      file: null,
      bundled: true,
    })),
  ];
}

/** The added hosts, each with the path of its host file. */
export const listAddedHosts = async (store: Store): Promise<{ name: string; dir: string; file: string }[]> =>
  (await listKnownHosts(store))
    .filter(({ bundled }) => !bundled)
    .map(({ name, dir, file }) => ({ name, dir, file: file ?? `${dir}/${HOST_FILE}` }));

/** Each host with its newest baseline job. A stopped job does not hide an earlier one on the same bytes. */
export async function listHostBaselines(store: Store): ReturnType<LabCalls['listHosts']> {
  const allJobs = await listBaselineJobs(store);
  const hosts = [];
  for (const { name, dir, bundled } of await listKnownHosts(store)) {
    const jobs = allJobs.filter(({ subject }) => subject === name);
    const [newest] = jobs;
    const currentId = newest && (await findHost(store, name).catch(() => undefined))?.id;
    const earlier = newest?.isStopped
      ? jobs.find(({ isStopped, hostId }) => !isStopped && hostId === currentId)
      : undefined;
    const job = earlier ?? newest;
    const current = !job?.hostId || job.hostId === currentId;
    hosts.push({
      name,
      dir,
      bundled,
      job: job?.id ?? null,
      stopped: (earlier && newest?.id) ?? null,
      current,
    });
  }
  return hosts;
}
