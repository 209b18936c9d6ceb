import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import type { Store } from '../../core/index.ts';
import type { Host } from './host.ts';
import { findHost } from './registry.ts';

/** Returns the `host` of a case.yaml in `dir`, for the host that the file at `specPath` names as `given`. */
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
