import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { chmod, chown, mkdir, readFile, realpath, rename } from 'node:fs/promises';
import { packagePath, randomId } from '../../core/index.ts';
import {
  AgentConnection,
  lastLines,
  Output,
  SANDBOX_AGENT,
  type AppSandbox,
  type BoxOptions,
  type KeepOptions,
} from '../../engine/index.ts';
import { STATE } from './places.ts';
import { clearUser, lookUpUid, runImageProgram, type UserRole } from './users.ts';

/** The same path as in the lab's containers, since an install may write its own path into what it makes. */
const APP_ROOT = '/workspace';
const LAYERS = `${STATE}/layers`;

export const layerPath = (layer: string): string => `${LAYERS}/${layer}`;
export const userTempFolder = (role: UserRole): string => `${STATE}/${role}/tmp`;

const userFolders = (role: UserRole) => [`${STATE}/${role}`, ...(role === 'app' ? [APP_ROOT] : [])];
const inUse = new Set<UserRole>();

/** A sandbox that is one user of this container. The agent of the lab's containers runs in it, as that user. */
export class UserSandbox extends AgentConnection implements AppSandbox {
  private constructor(
    private readonly role: UserRole,
    root: string,
    agent: ChildProcessWithoutNullStreams,
    private readonly layer?: string,
  ) {
    const stderr = new Output();
    super(root, agent.stdin, agent.stdout, () => lastLines(stderr.bytes()));
    agent.stderr.on('data', stderr.add);
    agent.stdin.on('error', () => undefined);
    agent.on('error', (error) => agent.stdout.destroy(error));
  }

  static async open(role: UserRole, env: Record<string, string>, layer?: string): Promise<UserSandbox> {
    if (inUse.has(role)) throw new Error(`Two sandboxes would share the user ${role}.`);
    inUse.add(role);
    const uid = await lookUpUid(role);
    await clearRole(role);
    if (layer) await runImageProgram('cp', ['-a', '--reflink=auto', layerPath(layer), APP_ROOT]);
    await mkdir(STATE, { recursive: true });
    for (const folder of userFolders(role)) {
      await mkdir(folder, { recursive: true });
      await chmod(folder, 0o700);
      await chown(folder, uid, uid);
    }

    const root = role === 'app' ? APP_ROOT : `${STATE}/${role}/root`;
    const box: BoxOptions = { root, tmp: userTempFolder(role), id: randomId(), env };
    const args = [packagePath(SANDBOX_AGENT), JSON.stringify(box)];
    const sandbox = new UserSandbox(
      role,
      root,
      spawn(process.execPath, args, { cwd: '/', env: {}, uid, gid: uid }),
      layer,
    );
    await sandbox.ready;
    return sandbox;
  }

  async keep(layer: string, options: KeepOptions = {}): Promise<void> {
    await this.stripForLayer(options);
    // Root only: one layer holds the clean build, which the app must not read.
    await mkdir(LAYERS, { recursive: true, mode: 0o700 });
    const draft = layerPath(`.${randomId()}`);
    await runImageProgram('cp', ['-a', '--reflink=auto', this.root, draft]);
    await rename(draft, layerPath(layer));
  }

  reset(): Promise<void> {
    return this.resetWith(async (paths) => {
      const all = [];
      for (const path of paths)
        all.push(this.layer === undefined ? undefined : await readLayerFile(this.layer, path));
      return all;
    });
  }

  destroy(): Promise<void> {
    return this.destroyOnce(async () => {
      await clearRole(this.role);
      inUse.delete(this.role);
    });
  }
}

/** This reads as root, and the app's user chose the path, so it must not lead out of the layer. */
async function readLayerFile(layer: string, path: string): Promise<Buffer | undefined> {
  const folder = await realpath(layerPath(layer));
  const real = await realpath(`${folder}/${path}`).catch(() => '');
  return real.startsWith(`${folder}/`) ? readFile(real) : undefined;
}

/** Ends all of a user's processes, and removes all of its files. */
export async function clearRole(role: UserRole): Promise<void> {
  await clearUser(await lookUpUid(role));
  await runImageProgram('rm', ['-rf', ...userFolders(role)]);
}
