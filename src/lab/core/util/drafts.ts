// A draft is a file or folder that is written under a temporary name and then renamed. The name identifies the writing
// process, so that a later process can remove the drafts of dead processes, and no others.
import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codeOf } from './errors.ts';
import { sha256 } from './hash.ts';
import { listFolder } from './list-folder.ts';
import { hasNestedPids, namespaceOf } from './namespaces.ts';

/** A folder may be shared with machines or containers whose pids mean nothing here. */
const MACHINE = sha256(hostname() + (hasNestedPids() ? namespaceOf('pid') : '')).slice(0, 6);
const DRAFT = new RegExp(`^\\.bugwalk-[a-z]+-${MACHINE}-(\\d+)-[0-9a-f]{12}$`);

/** `kind` is one lower-case word. */
export const draftName = (kind: string): string =>
  `.bugwalk-${kind}-${MACHINE}-${process.pid}-${randomBytes(6).toString('hex')}`;

export function isAbandoned(name: string): boolean {
  const pid = DRAFT.exec(name)?.[1];
  try {
    if (pid) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** Removes the drafts of dead processes. A draft that cannot be removed, such as another user's, does no harm. */
export async function sweepDrafts(folder: string): Promise<void> {
  for (const name of (await listFolder(folder)).filter(isAbandoned))
    await rm(join(folder, name), { recursive: true, force: true }).catch(() => undefined);
}
