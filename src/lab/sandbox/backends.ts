import type { HostFile } from '../../contract/host.ts';
import { InputError } from '../base/errors.ts';
import type { RunningJob } from '../job/job.ts';
import { forgetLeftover, orphanedLeftovers } from '../store/leftovers.ts';
import type { Store } from '../store/store.ts';
import { localBackend } from './local/backend.ts';
import { removeLocal } from './local/sandbox.ts';
import type { Backend } from './sandbox.ts';

export type SandboxKind = 'local' | 'docker';
export type BackendKind = keyof typeof BACKENDS;

/** Which sandbox to use. Someone else's code runs as local processes only when the user asks for just that. */
export function chooseSandbox(asked: SandboxKind | undefined, code: { trusted: boolean }): BackendKind {
  if (asked === 'docker') {
    throw new InputError('This release has no Docker sandbox. Use --sandbox local, for code that you trust.');
  }
  if (!asked && !code.trusted) {
    throw new InputError(
      "This case is someone else's code, and local processes do not contain it. If you trust it, pass --sandbox local.",
    );
  }
  return 'local';
}

const BACKENDS = { local: localBackend };

export function openBackend(kind: BackendKind, job: RunningJob, file: HostFile): Promise<Backend> {
  return BACKENDS[kind](job, file);
}

/** Removes the sandboxes of dead processes, and only those. */
export async function removeLeftovers(store: Store): Promise<void> {
  for (const leftover of await orphanedLeftovers(store)) {
    if (leftover.sandbox !== 'local') continue;
    await removeLocal(leftover);
    await forgetLeftover(store, leftover.id);
  }
}
