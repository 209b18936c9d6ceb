import { chown, mkdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import {
  forgetLeftover,
  killMarked,
  orphanedLeftovers,
  randomId,
  recordLeftover,
  type Leftover,
  type Store,
} from '../../../core/index.ts';
import { Box, type BoxOptions, type Launch } from '../box.ts';
import type { Sandbox } from '../sandbox.ts';
import { neverStart, type Network } from './network.ts';

/** Creates a sandbox's temporary folder. The path must be short, because Chromium puts unix sockets in it. */
export async function makeTempFolder(store: Store, uid?: number): Promise<Leftover> {
  const id = randomId();
  const scratch: Leftover = { id, sandbox: 'local', place: join(await realpath(tmpdir()), `bugwalk-${id}`) };
  await recordLeftover(store, scratch);
  try {
    for (const folder of ['', 'tmp', 'root', 'root/home']) {
      await mkdir(join(scratch.place, folder), { mode: 0o700 });
      if (uid !== undefined) await chown(join(scratch.place, folder), uid, uid);
    }
  } catch (error) {
    await removeScratch(store, scratch).catch(() => undefined);
    throw error;
  }
  return scratch;
}

export async function removeScratch(store: Store, { id, place }: Leftover): Promise<void> {
  await killMarked(id);
  await rm(place, { recursive: true, force: true, maxRetries: 3 });
  await forgetLeftover(store, id);
}

/**
 * Removes the local sandboxes of dead lab processes. If one cannot be removed, its record stays for a later try, and no
 * job is blocked.
 */
export async function removeLocalLeftovers(store: Store): Promise<void> {
  for (const leftover of await orphanedLeftovers(store))
    if (leftover.sandbox === 'local') await removeScratch(store, leftover).catch(() => undefined);
}

const RELEASED: Network = {
  enter: neverStart,
  connect: () => Promise.reject(new Error('The sandbox has been destroyed.')),
  release: () => undefined,
};

/**
 * Runs local processes in their own folder, without the lab's environment variables. This is not a security boundary.
 */
export class LocalSandbox extends Box implements Sandbox {
  /**
   * If undefined, the sandbox uses the machine's network, as an install needs to. Released when the sandbox is
   * destroyed.
   */
  network: Network | undefined;

  constructor(
    protected readonly store: Store,
    readonly scratch: Leftover,
    options: Pick<BoxOptions, 'env' | 'uid'> & { root?: string },
  ) {
    super({ root: join(scratch.place, 'root'), tmp: join(scratch.place, 'tmp'), id: scratch.id, ...options });
  }

  protected override adapt(launch: Launch): Launch {
    return this.network?.enter(launch) ?? launch;
  }

  override connect(port: number): Promise<Duplex> {
    return this.network?.connect?.(port) ?? super.connect(port);
  }

  async destroy(): Promise<void> {
    try {
      await this.killAll();
      await removeScratch(this.store, this.scratch);
    } finally {
      const { network } = this;
      // Nothing that is started later may fall back on the machine's network.
      this.network = network && RELEASED;
      network?.release();
    }
  }
}
