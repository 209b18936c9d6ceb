// Resource limits for one container.
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { z } from 'zod';
import type { HostFile } from '../../../../contract/host.ts';
import type { DockerEngine } from './engine.ts';

export interface ContainerLimits {
  memoryMb: number;
  processes: number;
  cpus: number;
  /** How much it may write on top of its image. */
  diskMb: number;
}

export const DEFAULT_LIMITS: ContainerLimits = { memoryMb: 4096, processes: 1024, cpus: 4, diskMb: 16_384 };

export const containerLimits = ({ limits }: HostFile): ContainerLimits => ({
  memoryMb: limits?.memory_mb ?? DEFAULT_LIMITS.memoryMb,
  processes: limits?.processes ?? DEFAULT_LIMITS.processes,
  cpus: limits?.cpus ?? DEFAULT_LIMITS.cpus,
  diskMb: limits?.disk_mb ?? DEFAULT_LIMITS.diskMb,
});

const MIB = 2 ** 20;

/** The limits that the kernel enforces. It can limit only the size of each file, so `watchDisk` enforces the total. */
export const dockerResources = (limits: ContainerLimits, engine: DockerEngine): Docker.HostConfig => ({
  Memory: limits.memoryMb * MIB,
  MemorySwap: limits.memoryMb * MIB,
  PidsLimit: limits.processes,
  NanoCpus: engine.canLimitCpu ? Math.round(Math.min(limits.cpus, engine.cores) * 1e9) : undefined,
  Ulimits: [{ Name: 'fsize', Soft: limits.diskMb * MIB, Hard: limits.diskMb * MIB }],
});

const MIN_PAUSE_MS = 1000;
/**
 * To measure, the engine visits every file that the container wrote. The pause is this multiple of the time that took.
 */
const PAUSE_FACTOR = 20;
const MAX_PAUSE_MS = 10_000;

export interface DiskWatcher {
  /** Called when the container reaches its limit, and whenever it grows after that. */
  onOver(): void;
  /** Called when the container has grown by the whole limit again since it first reached the limit. */
  onRunaway(): void;
}

/**
 * Polls a container's disk use from outside until the signal aborts. Engines support quotas only on a few file systems,
 * which do not include their defaults.
 */
export async function watchDisk(
  handle: Docker.Container,
  { diskMb }: ContainerLimits,
  watcher: DiskWatcher,
  signal: AbortSignal,
): Promise<void> {
  let [pause, last] = [MIN_PAUSE_MS, 0];
  let firstOver: number | undefined;
  while (await sleep(pause, true, { signal, ref: false }).catch(() => false)) {
    const began = performance.now();
    // Errors are ignored here: a lost engine is detected through the container's streams.
    const bytes = await bytesWritten(handle, signal).catch(() => last);
    pause = Math.min(MAX_PAUSE_MS, Math.max(MIN_PAUSE_MS, (performance.now() - began) * PAUSE_FACTOR));
    if (bytes >= diskMb * MIB && bytes > last) {
      if (bytes >= (firstOver ??= bytes) + diskMb * MIB) return watcher.onRunaway();
      watcher.onOver();
    }
    last = bytes;
  }
}

const Sized = z.object({ SizeRw: z.number().nonnegative() });

async function bytesWritten(handle: Docker.Container, abortSignal: AbortSignal): Promise<number> {
  const options = { size: true, abortSignal };
  return Sized.parse(await handle.inspect(options)).SizeRw;
}
