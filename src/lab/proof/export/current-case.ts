import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Store, Tree } from '../../core/index.ts';
import { hostOfCase, readCase, withBug, type Case, type CasePlace, type Host } from '../../source/index.ts';
import { applyCasePatches } from '../qualify/index.ts';

/** A case and its host as they are now. */
export interface CurrentCase {
  dir: string;
  kase: Case;
  host: Host;
  buggy: Tree;
}

type HostReader = (place: CasePlace, kase: { file: { host: string } }) => Promise<Host>;

export async function readCurrentCase(
  store: Store,
  place: CasePlace,
  readHost: HostReader = cachingHostReader(store),
): Promise<CurrentCase> {
  const written = await readCase(place.dir);
  const host = await readHost(place, written);
  const kase = await withBug(store, written, host, place.dir);
  return { dir: place.dir, kase, host, buggy: (await applyCasePatches(host, kase, 'quick')).trees.buggy };
}

/** Reads a host once for all the cases that name it. An imported case has a host of its own. */
export function cachingHostReader(store: Store): HostReader {
  const hosts = new Map<string, Host>();
  return async (place, { file }) => {
    if (place.origin === 'imported') return hostOfCase(store, place);
    const folder = resolve(place.dir, file.host.replaceAll('\\', '/'));
    const key = JSON.stringify([file.host, existsSync(folder) && folder]);
    const host = hosts.get(key) ?? (await hostOfCase(store, place));
    hosts.set(key, host);
    return host;
  };
}
