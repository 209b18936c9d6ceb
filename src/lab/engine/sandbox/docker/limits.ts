// What one container may use.
import { setTimeout as sleep } from 'node:timers/promises';
import type Docker from 'dockerode';
import { z } from 'zod';
import type { HostFile } from '../../../../contract/host.ts';
import type { DockerEngine } from './engine.ts';

export interface ContainerLimits {
  memoryMb: number;
  processes: number;
  cpus: number;
  /** What it may add to its image. */
  diskMb: number;
}

export const DEFAULT_LIMITS: ContainerLimits = { memoryMb: 4096, processes: 1024, cpus: 4, diskMb: 16_384 };

export const limitsOf = ({ limits }: HostFile): ContainerLimits => ({
  memoryMb: limits?.memory_mb ?? DEFAULT_LIMITS.memoryMb,
  processes: limits?.processes ?? DEFAULT_LIMITS.processes,
  cpus: limits?.cpus ?? DEFAULT_LIMITS.cpus,
  diskMb: limits?.disk_mb ?? DEFAULT_LIMITS.diskMb,
});

const MIB = 2 ** 20;

/** The limits that the kernel keeps. Of the disk it can limit only each file: `watchDisk` keeps the sum. */
export const resourcesOf = (limits: ContainerLimits, engine: DockerEngine): Docker.HostConfig => ({
  Memory: limits.memoryMb * MIB,
  MemorySwap: limits.memoryMb * MIB,
  PidsLimit: limits.processes,
  NanoCpus: engine.canLimitCpu ? Math.round(Math.min(limits.cpus, engine.cores) * 1e9) : undefined,
  Ulimits: [{ Name: 'fsize', Soft: limits.diskMb * MIB, Hard: limits.diskMb * MIB }],
});

const LEAST_PAUSE_MS = 1000;
/** The engine walks every file that the container wrote, so the pause is this many times as long as the walk. */
const PAUSE_FACTOR = 20;
const LONGEST_PAUSE_MS = 10_000;

export interface DiskWatcher {
  /** It has reached its limit, or has grown since. */
  onOver(): void;
  /** It has since grown by the whole limit again. */
  onRunaway(): void;
}

/**
 * Measures a container from outside until the signal aborts. Engines have a quota of their own only on a few file
 * systems, and not on those that they are installed with.
 */
export async function watchDisk(
  handle: Docker.Container,
  { diskMb }: ContainerLimits,
  watcher: DiskWatcher,
  signal: AbortSignal,
): Promise<void> {
  let [pause, last] = [LEAST_PAUSE_MS, 0];
  let firstOver: number | undefined;
  while (await sleep(pause, true, { signal, ref: false }).catch(() => false)) {
    const began = performance.now();
    // An engine that is lost is noticed by the container's streams.
    const bytes = await bytesWritten(handle, signal).catch(() => last);
    pause = Math.min(LONGEST_PAUSE_MS, Math.max(LEAST_PAUSE_MS, (performance.now() - began) * PAUSE_FACTOR));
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
