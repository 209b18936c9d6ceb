import type { Duplex } from 'node:stream';
import type { Launch } from '../box.ts';

/** Isolates a local sandbox from the machine's network. */
export interface Network {
  /** Changes how a process starts, so that it runs inside this network. */
  enter(launch: Launch): Launch;
  /** Absent if the sandbox's loopback is the machine's. */
  connect?(port: number): Promise<Duplex>;
  /** Called when all of a sandbox's processes have been ended, and others may follow. */
  forgetListeners?(): Promise<void>;
  /** Called by each sandbox that used it, once its processes have ended. */
  release(): void;
}

/** Replaces a command whose network is gone with one that exits at once, as if it had been killed. */
export const neverStart = ({ cwd, env }: Launch): Launch => ({
  program: '/bin/sh',
  args: ['-c', 'exit 137'],
  cwd,
  env,
});
