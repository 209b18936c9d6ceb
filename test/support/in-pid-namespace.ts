// Real kills, for kill-safety.test.ts. It runs as the init of a PID namespace made for it, and prints what it saw.
import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTable } from '../../src/lab/core/os/process-table.ts';
import { killUser } from '../../src/lab/core/os/processes.ts';
import { Box } from '../../src/lab/engine/sandbox/box.ts';

const [outerNamespace, scenario] = process.argv.slice(2);
const isOwn = outerNamespace?.startsWith('pid:[') && readlinkSync('/proc/self/ns/pid') !== outerNamespace;
if (!isOwn || process.pid !== 1 || readlinkSync('/proc/self') !== '1')
  throw new Error('This sends signals only as the init of a new PID namespace.');

const dir = mkdtempSync(join(tmpdir(), 'bw-kills-'));
const box = new Box({ root: dir, tmp: dir, id: 'abc', env: { PATH: process.env.PATH! } });
const shell = (command: string, options: SpawnOptions = {}) =>
  spawn('/bin/sh', ['-c', command], { detached: true, stdio: 'ignore', cwd: '/', ...options });

/** The arguments of the `sleep`s that live. */
const sleepers = () =>
  processTable()
    .flatMap(({ pid }) => {
      try {
        return /^sleep\0(\d+)/.exec(readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.[1] ?? [];
      } catch {
        return [];
      }
    })
    .sort();

async function untilSleeping(count: number) {
  while (sleepers().length < count) await sleep(10);
}

const SCENARIOS: Record<string, () => Promise<unknown>> = {
  async strays() {
    const running = box.spawn('(env -i sleep 901 &); (setsid sleep 902 &)');
    shell('BUGWALK_PROCESS=abc.1. sleep 903 & sleep 904');
    await running.exit;
    await untilSleeping(4);
    await running.kill();
    return sleepers();
  },

  async reusedSession() {
    const running = box.spawn('echo $$ >pid');
    await running.exit;
    const pid = Number(readFileSync(join(dir, 'pid'), 'utf8'));
    await sleep(50);
    // This namespace's own counter.
    writeFileSync('/proc/sys/kernel/ns_last_pid', String(pid - 1));
    const stranger = shell('sleep 901 &');
    await once(stranger, 'exit');
    await untilSleeping(1);
    await running.kill();
    return { isReused: stranger.pid === pid, left: sleepers() };
  },

  async user() {
    shell('sleep 901', { uid: 54321, gid: 54321 });
    shell('sleep 902', { uid: 54322, gid: 54322 });
    shell('sleep 903');
    await untilSleeping(3);
    const root = await killUser(0).then(() => 'ended', String);
    await killUser(54321);
    return { root, left: sleepers() };
  },

  async agent() {
    shell('sleep 901');
    await untilSleeping(1);
    const path = join(import.meta.dirname, '../../dist/lab/engine/sandbox/docker/agent.js');
    const options = JSON.stringify({ root: dir, tmp: join(dir, 'tmp'), id: 'abc', env: {} });
    const agent = spawn(process.execPath, [path, options], { stdio: ['ignore', 'ignore', 'pipe'] });
    let said = '';
    agent.stderr.on('data', (text) => (said += text));
    const [code] = await once(agent, 'close');
    return { code, said, left: sleepers() };
  },
};

console.log(JSON.stringify(await SCENARIOS[scenario!]!()));
rmSync(dir, { recursive: true });
// The kernel ends the rest of the namespace with its init.
process.exit(0);
