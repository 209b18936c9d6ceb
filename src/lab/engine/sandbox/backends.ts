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

/** Where a job's copies run: in this engine, or else as local processes. */
export interface SandboxChoice {
  engine?: DockerEngine;
  trusted: boolean;
  /** Whether the user chose it for this job, and not as a default. */
  isAsked?: boolean;
  /** The engine that the user's environment names, if it does not answer. */
  silent?: string;
}

/**
 * Docker when an engine answers, unless the user asks otherwise. BUGWALK_SANDBOX or the settings give the
 * default for the user's own code; someone else's runs as local processes only when asked for by `--sandbox local`.
 */
export async function chooseSandbox(
  asked: SandboxKind | undefined,
  /** `raced` is a case with a model's code, and `isFix` a fix under grading. The host may be trusted, but they are not. */
  { trusted, raced, isFix }: { trusted: boolean; raced?: boolean; isFix?: boolean },
): Promise<SandboxChoice> {
  const isOwn = trusted && !raced && !isFix;
  const usual = async () =>
    process.env.BUGWALK_SANDBOX || (await readSettings({ dir: workspaceDir() })).sandbox;
  const kind = asked ?? (isOwn ? await usual() : undefined);
  if (kind && kind !== 'local' && kind !== 'docker')
    throw new InputError(`BUGWALK_SANDBOX is ${kind}. Set it to local or docker, or unset it.`);
  const engine = kind === 'local' ? undefined : await findEngine();
  if (engine || kind === 'local') return { engine, trusted, isAsked: !!asked };
  if (isOwn && !kind) return { trusted, silent: process.env.DOCKER_HOST || process.env.DOCKER_CONTEXT };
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

/** Removes the sandboxes of dead processes, and only those. Containers wait until their engine answers. */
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
