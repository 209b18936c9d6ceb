import { dirname, resolve } from 'node:path';
import { Spec } from '../../../contract/race.ts';
import { decodeText, InputError, LIMITS, parseUsersYaml, readLimited, type Store } from '../../core/index.ts';
import type { Host } from '../host/host.ts';
import { findHost, unknownHost } from '../host/registry.ts';

export async function readSpec(store: Store, path: string): Promise<{ spec: Spec; host: Host }> {
  const bytes = await readLimited(path, LIMITS.yamlBytes);
  const spec = parseUsersYaml(bytes, path, Spec);
  const host = await findHost(store, spec.host, dirname(resolve(path)));
  if (host) return { spec, host };
  const line =
    decodeText(bytes)
      .split('\n')
      .findIndex((each) => each.startsWith('host')) + 1;
  throw new InputError(`${path}:${line || 1}: ${await unknownHost(store, spec.host)}`);
}
