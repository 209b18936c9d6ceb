import type { Duplex } from 'node:stream';
import type { Launch } from '../box.ts';

/** What keeps a local sandbox from the machine's network. */
export interface Network {
  /** Changes how a process starts, so that it runs inside. */
  enter(launch: Launch): Launch;
  /** Absent if the sandbox's loopback is the machine's. */
  connect?(port: number): Promise<Duplex>;
  /** Called when all of a sandbox's processes have been ended, and others may follow. */
  forgetListeners?(): Promise<void>;
  /** Called by each sandbox that used it, once its processes have ended. */
  release(): void;
}

/** For a network that is gone: the command ends at once, as one that was killed. */
export const neverStart = ({ cwd, env }: Launch): Launch => ({
  program: '/bin/sh',
  args: ['-c', 'exit 137'],
  cwd,
  env,
});
