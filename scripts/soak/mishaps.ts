// What `faults` does to a qualification and to a grade.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../src/lab/core/util/errors.ts';
import type { Ground, Started } from './ground.ts';
import { processesOf } from './invariants.ts';
import type { Soak } from './soak.ts';

export interface Scene {
  env?: Record<string, string>;
  /** Done once the job has run a check. */
  strike?: (job: Started) => unknown;
  /** Puts the machine right, once the job has ended. Answers with any broken invariant. */
  mend?: () => Promise<string | false>;
}

export interface Mishap {
  /** The reason that both commands must give, and words of its message. */
  reason: [code: string, message: RegExp];
  /** Code that the app runs as it loads. The bug, or the fix, is otherwise a sound one. */
  app?: string;
  inDocker?: boolean;
  /** Nothing, if this machine lacks what it takes. */
  prepare?: (ground: Ground, soak: Soak) => Scene | undefined | Promise<Scene | undefined>;
}

const DISK_MB = 48;

/** Puts one of the ground's folders on a small file system, and fills that to the last byte. */
const fullDisk = (which: 'home' | 'tmp'): Mishap => ({
  reason: ['machine_fault', /disk .* is full/],
  prepare(ground, soak) {
    const filler = join(ground[which], 'filler');
    try {
      execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_MB}m`, 'soak', ground[which]], {
        stdio: 'ignore',
      });
    } catch {
      return void soak.lacking('a full disk', 'the right to mount a tmpfs', false);
    }
    soak.atEnd(() => execFileSync('umount', ['--lazy', ground[which]]));
    function fill(): void {
      try {
        appendFileSync(filler, Buffer.alloc(DISK_MB * 2 ** 20));
      } catch (error) {
        if (codeOf(error) !== 'ENOSPC') throw error;
      }
    }
    return {
      strike: fill,
      async mend() {
        fill();
        const cleaned = await ground.run(['clean']);
        rmSync(filler, { force: true });
        return cleaned.code !== 0 && `clean fails on the full disk: ${cleaned.json.error}`;
      },
    };
  },
});

/** The job reaches the engine through a relay, and the relay dies. */
async function dyingEngine(ground: Ground, soak: Soak): Promise<Scene | undefined> {
  const path = /^unix:\/\/(.+)/.exec(soak.engine?.address.host ?? '')?.[1];
  if (!path) return void soak.lacking('a dying engine', 'an engine on a unix socket', false);
  const sockets = new Set<Socket>();
  const relay = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ path, allowHalfOpen: true });
    client.on('error', () => engine.destroy()).pipe(engine);
    engine.on('error', () => client.destroy()).pipe(client);
    sockets.add(client).add(engine);
  }).unref();
  const address = join(ground.root, 'engine.sock');
  const listen = () => once(relay.listen(address), 'listening').then(() => false as const);
  await listen();
  return {
    env: { DOCKER_HOST: `unix://${address}` },
    strike() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
    mend: async () => !relay.listening && listen(),
  };
}

/** The lab and its copies all stand still, for longer than the lab puts up with. */
const sleeping = (ground: Ground): Scene => ({
  async strike({ child }) {
    child.kill('SIGSTOP');
    const copies = processesOf(ground);
    const tell = (signal: string) => {
      for (const pid of copies) {
        try {
          process.kill(pid, signal);
        } catch {
          // It has ended meanwhile.
        }
      }
    };
    tell('SIGSTOP');
    await sleep(21_000);
    tell('SIGCONT');
    child.kill('SIGCONT');
  },
});

export const MISHAPS: Record<string, Mishap> = {
  'full-workspace': fullDisk('home'),
  'full-temp': fullDisk('tmp'),
  engine: { reason: ['machine_fault', /engine|container/i], inDocker: true, prepare: dyingEngine },
  sleep: { reason: ['interrupted', /slept/], prepare: sleeping },
  // Only the last check adds an item, so all before it goes well.
  hang: {
    reason: ['timeout', /timed out/],
    app: `import { Server } from 'node:http';
const { emit } = Server.prototype;
Server.prototype.emit = function (event, request, ...rest) {
  if (request?.method === 'POST') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  return emit.call(this, event, request, ...rest);
};
`,
  },
  // These two go on answering rightly, so no test or check gives them away.
  flood: {
    reason: ['over_limit', /limits\.log_mb/],
    app: `const lines = Buffer.alloc(1 << 20, 'all is well\\n');
const flood = () => process.stdout.write(lines, () => setImmediate(flood));
flood();
`,
  },
  forks: {
    reason: ['over_limit', /limits\.processes/],
    inDocker: true,
    app: `import { spawnSync } from 'node:child_process';
// Only a container's limit ends this loop. Then it lets all go, and serves.
if (process.getuid() === 10001)
  spawnSync('setsid', ['sh', '-c', '(while :; do sleep 600 & done); kill -9 0'], { stdio: 'ignore' });
`,
  },
};
