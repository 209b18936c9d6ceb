import type { HostFile } from '../../../contract/host.ts';
import {
  InputError,
  MachineError,
  orphanedLeftovers,
  readSettings,
  workspaceDir,
  type RunningJob,
  type Store,
} from '../../core/index.ts';
import { dockerBackend } from './docker/backend.ts';
import { removeContainer } from './docker/container.ts';
import { findEngine, HOW_TO_GET_AN_ENGINE, type Address, type DockerEngine } from './docker/engine.ts';
import { localBackend } from './local/backend.ts';
import { removeLocalLeftovers } from './local/sandbox.ts';
import type { Backend } from './sandbox.ts';

export type SandboxKind = 'local' | 'docker';

/** Where a job's copies run: in the Docker `engine` if there is one, and otherwise as local processes. */
export interface SandboxChoice {
  engine?: DockerEngine;
  trusted: boolean;
  /** Whether the user chose the sandbox explicitly for this job. */
  isAsked?: boolean;
  /** The engine named by the user's environment, if it does not respond. */
  silent?: string;
}

/**
 * Chooses Docker when an engine responds, unless the user asks otherwise. BUGWALK_SANDBOX or the settings give the
 * default for the user's own code. Anyone else's code runs as local processes only with `--sandbox local`.
 */
export async function chooseSandbox(
  asked: SandboxKind | undefined,
  /**
   * `raced` marks a case that a model wrote, and `isFix` a fix being graded. Neither is trusted, even if the host is.
   */
  { trusted, raced, isFix }: { trusted: boolean; raced?: boolean; isFix?: boolean },
): Promise<SandboxChoice> {
  const isUsersOwnCode = trusted && !raced && !isFix;
  const defaultKind = async () =>
    process.env.BUGWALK_SANDBOX || (await readSettings({ dir: workspaceDir() })).sandbox;
  const kind = asked ?? (isUsersOwnCode ? await defaultKind() : undefined);
  if (kind && kind !== 'local' && kind !== 'docker')
    throw new InputError(`BUGWALK_SANDBOX is ${kind}. Set it to local or docker, or unset it.`);
  const engine = kind === 'local' ? undefined : await findEngine();
  if (engine || kind === 'local') return { engine, trusted, isAsked: !!asked };
  if (isUsersOwnCode && !kind)
    return { trusted, silent: process.env.DOCKER_HOST || process.env.DOCKER_CONTEXT };
  if (kind) throw new MachineError(`No Docker engine answers. ${HOW_TO_GET_AN_ENGINE}`);
  const what = isFix
    ? "A graded fix is someone else's"
    : `This case is ${raced ? "a model's" : "someone else's"}`;
  throw new InputError(
    `${what} code, and no Docker engine answers to contain it. ${HOW_TO_GET_AN_ENGINE} If you trust the code, pass --sandbox local.`,
  );
}

export const openBackend = (
  { engine, trusted }: SandboxChoice,
  job: RunningJob,
  file: HostFile,
): Promise<Backend> => (engine ? dockerBackend(job, file, engine, trusted) : localBackend(job, file));

/**
 * Removes only the sandboxes whose lab process has died. A container is left for later if its engine does not respond.
 */
export async function removeLeftovers(store: Store): Promise<void> {
  await removeLocalLeftovers(store);
  const engines = new Map<string, DockerEngine | undefined>();
  for (const { id, sandbox, place } of await orphanedLeftovers(store)) {
    if (sandbox === 'local') continue;
    if (!engines.has(place)) engines.set(place, await findEngine([JSON.parse(place) as Address]));
    const container = engines.get(place)?.docker.getContainer(id);
    if (container) await removeContainer(store, container, id).catch(() => undefined);
  }
}
