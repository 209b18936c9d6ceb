// The faults that the part `faults` injects into a qualification and into a grade.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../src/lab/core/util/errors.ts';
import { processesOf } from './invariants.ts';
import type { Soak } from './soak.ts';
import type { RunningCommand, SoakWorkspace } from './workspace.ts';

export interface FaultSetup {
  env?: Record<string, string>;
  /** Called once the job has run a check. */
  inject?: (job: RunningCommand) => unknown;
  /** Undoes the fault once the job has ended. Returns any broken invariant. */
  restore?: () => Promise<string | false>;
}

export interface Fault {
  /** The reason that both commands must give, and words of its message. */
  reason: [code: string, message: RegExp];
  /** Code that the app runs as it loads. The bug, or the fix, is otherwise a sound one. */
  appCode?: string;
  inDocker?: boolean;
  /** Returns undefined if this machine cannot produce the fault. */
  prepare?: (
    workspace: SoakWorkspace,
    soak: Soak,
  ) => FaultSetup | undefined | Promise<FaultSetup | undefined>;
}

const DISK_MB = 48;

/** Puts one of the workspace's folders on a small file system, and fills that to the last byte. */
const fullDisk = (which: 'home' | 'tmp'): Fault => ({
  reason: ['machine_fault', /disk .* is full/],
  prepare(workspace, soak) {
    const filler = join(workspace[which], 'filler');
    try {
      execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_MB}m`, 'soak', workspace[which]], {
        stdio: 'ignore',
      });
    } catch {
      return void soak.lacking('a full disk', 'the right to mount a tmpfs', false);
    }
    soak.atEnd(() => execFileSync('umount', ['--lazy', workspace[which]]));
    function fill(): void {
      try {
        appendFileSync(filler, Buffer.alloc(DISK_MB * 2 ** 20));
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
    }
    return {
      inject: fill,
      async restore() {
        fill();
        const cleaned = await workspace.run(['clean']);
        rmSync(filler, { force: true });
        return cleaned.code !== 0 && `clean fails on the full disk: ${cleaned.json.error}`;
      },
    };
  },
});

/** The job reaches the engine through a relay, and the relay dies. */
async function dyingEngine(workspace: SoakWorkspace, soak: Soak): Promise<FaultSetup | undefined> {
  const path = /^unix:\/\/(.+)/.exec(soak.engine?.address.host ?? '')?.[1];
  if (!path) return void soak.lacking('a dying engine', 'an engine on a unix socket', false);
  const sockets = new Set<Socket>();
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ path, allowHalfOpen: true });
    client.on('error', () => engine.destroy()).pipe(engine);
    engine.on('error', () => client.destroy()).pipe(client);
    sockets.add(client).add(engine);
  }).unref();
  const address = join(workspace.root, 'engine.sock');
  const listen = () => once(relay.listen(address), 'listening').then(() => false as const);
  await listen();
  return {
    env: { DOCKER_HOST: `unix://${address}` },
    inject() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
    restore: async () => !relay.listening && listen(),
  };
}

/** Stops the lab and its copies for longer than the lab tolerates, as a machine's sleep does. */
const sleeping = (workspace: SoakWorkspace): FaultSetup => ({
  async inject({ child }) {
    child.kill('SIGSTOP');
    const copies = processesOf(workspace);
    const signalCopies = (signal: string) => {
      for (const pid of copies) {
        try {
          process.kill(pid, signal);
        } catch {
          // It has ended meanwhile.
        }
      }
    };
    signalCopies('SIGSTOP');
    await sleep(21_000);
    signalCopies('SIGCONT');
    child.kill('SIGCONT');
  },
});

export const FAULTS: Record<string, Fault> = {
  'full-workspace': fullDisk('home'),
  'full-temp': fullDisk('tmp'),
  engine: { reason: ['machine_fault', /engine|container/i], inDocker: true, prepare: dyingEngine },
  sleep: { reason: ['interrupted', /slept/], prepare: sleeping },
  // Only the last check adds an item, so all before it goes well.
  hang: {
    reason: ['timeout', /timed out/],
    appCode: `import { Server } from 'node:http';
const { emit } = Server.prototype;
Server.prototype.emit = function (event, request, ...rest) {
  if (request?.method === 'POST') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  return emit.call(this, event, request, ...rest);
};
`,
  },
  // With these two faults the app still answers correctly, so only the limits can detect them.
  flood: {
    reason: ['over_limit', /limits\.log_mb/],
    appCode: `const lines = Buffer.alloc(1 << 20, 'all is well\\n');
const flood = () => process.stdout.write(lines, () => setImmediate(flood));
flood();
`,
  },
  forks: {
    reason: ['over_limit', /limits\.processes/],
    inDocker: true,
    appCode: `import { spawnSync } from 'node:child_process';
// Only a container's limit ends this loop. Then the processes are killed, and the app serves.
if (process.getuid() === 10001)
  spawnSync('setsid', ['sh', '-c', '(while :; do sleep 600 & done); kill -9 0'], { stdio: 'ignore' });
`,
  },
};
