// The main process of every container. It serves the lab's requests on its standard streams, so that a spawn or a
// connection needs no `docker exec`. It exits when the streams close, so that a container cannot outlive the lab. It
// runs on the image's Node, so it may import only Node's modules, and our modules that follow the same rule.
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { claimContainer, messageOf } from '../../../core/index.ts';
import { Box, type BoxOptions } from '../box.ts';
import { Objects } from '../objects.ts';
import type { RunningProcess } from '../sandbox.ts';
import { fileHashes, Slot, type Layer } from '../slot.ts';
import { readFrames, writeFrame, type AgentReply, type AgentRequest } from './frames.ts';

/** A process's output beyond this size is not forwarded. */
const OUTPUT_BYTES = 16 * 1024 * 1024;
const objects = new Objects('/tmp/objects');
/** Where cgroup v2 and v1 count the forks that they refused. */
const FORK_EVENTS = ['/sys/fs/cgroup/pids.events', '/sys/fs/cgroup/pids/pids.events'];
/** Where they count the processes killed for lack of memory. */
const MEMORY_EVENTS = ['/sys/fs/cgroup/memory.events', '/sys/fs/cgroup/memory/memory.oom_control'];

const killOthers = claimContainer();
const options = JSON.parse(process.argv[2] ?? '{}') as BoxOptions;
const box = new Box(options);
const slot = new Slot(options.root);
const processes = new Map<number, RunningProcess>();
const sockets = new Map<number, Duplex>();
let checkpoint: Layer | undefined;

const reply = (id: number, is: AgentReply['is'], body?: Buffer | string) =>
  writeFrame(process.stdout, { id, is }, body);

/** Kills every other process. In a container they all belong to the copy, even those that have hidden their origin. */
async function killEverything(): Promise<void> {
  await box.killAll();
  await killOthers();
  await box.emptyTmp();
}

async function wasForkRefused(): Promise<boolean> {
  const counts = await Promise.all(FORK_EVENTS.map((path) => readFile(path, 'utf8').catch(() => '')));
  return counts.some((text) => /^max [1-9]/m.test(text));
}

async function memoryKills(): Promise<number> {
  const counts = await Promise.all(MEMORY_EVENTS.map((path) => readFile(path, 'utf8').catch(() => '')));
  return Number(/^oom_kill (\d+)/m.exec(counts.join('\n'))?.[1] ?? 0);
}
/** In an exported task's container, the count may include kills from before the agent started. */
const earlierKills = await memoryKills();

/** Returns the reply's body: `null` means that there is no such file, and `undefined` that no reply is sent. */
async function handle(request: AgentRequest, body: Buffer): Promise<Buffer | string | null | undefined> {
  const { id } = request;
  switch (request.op) {
    case 'put': {
      let at = 0;
      await box.put(
        request.files.map(([path, executable, length]) => [
          path,
          { executable, bytes: body.subarray(at, (at += length)) },
        ]),
      );
      return '';
    }
    case 'get':
      return (await box.get(request.path, request.limit)) ?? null;
    case 'checkpoint':
      await killEverything();
      checkpoint = await slot.capture(objects, performance.timeOrigin);
      return '';
    case 'reset':
      if (!checkpoint) throw new Error('there is no checkpoint');
      await killEverything();
      return JSON.stringify(await slot.restore(checkpoint, objects, request));
    case 'untouched':
      await killOthers();
      return JSON.stringify([...(await slot.untouched())]);
    case 'halt':
      await killOthers();
      return '';
    case 'packages':
      if (!checkpoint) throw new Error('there is no checkpoint');
      return JSON.stringify(await slot.touchedPackages(checkpoint));
    case 'exceededLimits':
      return JSON.stringify({
        ...(await box.exceededLimits()),
        processes: await wasForkRefused(),
        memory: (await memoryKills()) > earlierKills,
      });
    case 'strip':
      await killEverything();
      for (const path of request.omit) await rm(join(box.root, path), { force: true });
      return JSON.stringify(request.list ? [...fileHashes(await slot.capture())] : []);
    case 'spawn': {
      let printed = 0;
      const onStdout = request.stdout ? (chunk: Buffer) => reply(id, 'data', chunk) : undefined;
      const running = box.spawn(request.command, { ...request.options, onStdout }, (chunk) => {
        if (printed <= OUTPUT_BYTES)
          reply(
            id,
            'output',
            (printed += chunk.length) > OUTPUT_BYTES ? '\n[the rest is left out]\n' : chunk,
          );
      });
      processes.set(id, running);
      return void reply(id, 'ended', String(await running.exit));
    }
    case 'kill':
      await processes.get(request.process)?.kill();
      processes.delete(request.process);
      return '';
    case 'connect': {
      const socket = await box.connect(request.port);
      sockets.set(id, socket);
      socket.on('data', (chunk: Buffer) => reply(id, 'data', chunk));
      socket.on('close', () => sockets.delete(id) && reply(id, 'ended'));
      return '';
    }
    case 'write':
      sockets.get(id)?.write(body);
      return void processes.get(id)?.write(body.toString());
    case 'end':
      sockets.get(id)?.end();
      return void processes.get(id)?.endInput();
    case 'close':
      return void sockets.get(id)?.destroy();
  }
}

// A solver that stops its app with `pkill node` or `killall -9 node` must not find this process by that name.
process.title = 'bugwalk-agent';
// `pkill -f node` still finds the container's init, which passes signals on. SIGUSR1 would open Node's debugger.
for (const signal of ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'])
  process.on(signal, () => undefined);
for (const folder of ['app', 'data', 'home']) await mkdir(join(box.root, folder), { recursive: true });
await mkdir(options.tmp, { recursive: true });
reply(0, 'done');

for await (const [request, body] of readFrames<AgentRequest>(process.stdin)) {
  handle(request, body).then(
    (answer) => answer === undefined || reply(request.id, answer === null ? 'none' : 'done', answer ?? ''),
    (error) => reply(request.id, 'failed', messageOf(error)),
  );
}
process.exit(0);
