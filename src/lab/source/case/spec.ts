import { dirname, resolve } from 'node:path';
import { Spec } from '../../../contract/race.ts';
import { LIMITS, parseUsersYaml, readLimited, type Store } from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import { findHost, unknownHostInFile } from '../host/registry.ts';

export async function readSpec(store: Store, path: string): Promise<{ spec: Spec; host: Host }> {
  const bytes = await readLimited(path, LIMITS.yamlBytes);
  const spec = parseUsersYaml(bytes, path, Spec);
  const host = await findHost(store, spec.host, dirname(resolve(path)));
  if (host) return { spec, host };
  throw await unknownHostInFile(store, spec.host, path, bytes);
}
