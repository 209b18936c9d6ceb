import { readdir } from 'node:fs/promises';
import type { LabCalls } from '../../../contract/calls.ts';
import { listBaselineJobs, packagePath, type Lab } from '../../core/index.ts';
import { addHost, pinHost, removeHost } from '../../engine/index.ts';
import { findHost, listHosts } from '../../source/index.ts';
import { started } from './jobs.ts';

/** The added hosts, then the bundled ones whose names they have not taken. */
export async function allHosts(
  lab: Lab,
): Promise<{ name: string; dir: string; file: string | null; bundled: boolean }[]> {
  const added = await listHosts(lab);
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

export const hostCalls = (lab: Lab) =>
  ({
    async listHosts() {
      const jobs = await listBaselineJobs(lab);
      const hosts = [];
      for (const { name, dir, bundled } of await allHosts(lab)) {
        const own = jobs.filter(({ subject }) => subject === name);
        const [newest] = own;
        const present = newest && (await findHost(lab, name).catch(() => undefined))?.id;
        const earlier = newest?.isStopped
          ? own.find(({ isStopped, hostId }) => !isStopped && hostId === present)
          : undefined;
        const job = earlier ?? newest;
        const current = !job?.hostId || job.hostId === present;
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
    },

    async pinHost({ dir, detect }) {
      // A host that could be worked out only in part is listed all the same, with its file to fill in.
      const { name, notes, warnings, problem } = await pinHost(lab, dir, { detect });
      const advice = problem?.message.replace('run `bugwalk host add` again', 'take the baseline');
      return { name, notes: advice ? [advice] : [...warnings, ...notes] };
    },

    startBaseline: (dir) => started((onStart) => addHost(lab, dir, { onStart })),
    removeHost: (name) => removeHost(lab, name),
  }) satisfies Partial<LabCalls>;
