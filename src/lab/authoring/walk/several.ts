import { join } from 'node:path';
import type { Walk } from '../../../contract/walk.ts';
import { InputError, type Lab } from '../../core/index.ts';
import { findHost } from '../../source/index.ts';
import { walk, type WalkOptions } from './walk.ts';

export type HostWalk = { host: string; out: string } & ({ walk: Walk } | { error: unknown });

/** Walks hosts one after another, each into a folder of its own. One that fails does not stop the others. */
export async function walkSeveral(
  lab: Lab,
  references: string[],
  options: WalkOptions & { onHost: (host: string, index: number, count: number) => void },
): Promise<HostWalk[]> {
  const flag = (['traffic', 'stryker'] as const).find((key) => options[key]);
  if (flag) throw new InputError(`--${flag} belongs to one app. Walk that host alone.`);

  const planned = await withFolders(lab, references);
  const results: HostWalk[] = [];
  for (const [index, { host, folder }] of planned.entries()) {
    options.onHost(host, index, planned.length);
    const out = join(options.out, folder);
    try {
      const done = await walk(lab, host, { ...options, out });
      results.push({ host, out, walk: done });
      if (done.outcome === 'cancelled') break;
    } catch (error) {
      results.push({ host, out, error });
      if (options.signal?.aborted) break;
    }
  }
  return results;
}

/** Removes duplicate hosts, and names a folder after each. A number is added if the name is taken, ignoring case. */
async function withFolders(lab: Lab, references: string[]) {
  const [ids, taken] = [new Set<string>(), new Set<string>()];
  const planned: { host: string; folder: string }[] = [];
  for (const reference of references) {
    // If the host cannot be read, its walk reports the error later.
    const found = await findHost(lab, reference).catch(() => undefined);
    if (ids.has(found?.id ?? reference)) continue;
    ids.add(found?.id ?? reference);
    const name = found?.file.name ?? 'unknown';
    let folder = name;
    for (let count = 2; taken.has(folder.normalize().toLowerCase()); count++) folder = `${name}-${count}`;
    taken.add(folder.normalize().toLowerCase());
    planned.push({ host: reference, folder });
  }
  return planned;
}
