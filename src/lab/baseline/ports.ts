import { runnerFile } from '../base/package.ts';
import { nodeOption } from '../copy/commands.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import type { Bench } from '../copy/bench.ts';
import { httpGet, isSuccess } from '../sandbox/http.ts';
import { portTaken } from '../sandbox/local/ports.ts';
import { LIMITS } from '../tree/limits.ts';
import { treeOf } from '../tree/tree.ts';

const LOG = 'lab/ports.log';

/** How long an app that answers on a port of its own choice gets to open PORT as well. */
const OTHER_PORT_GRACE_MS = 5000;
/** How long an app that answers, but not with 2xx, gets to finish starting. */
const SETTLE_MS = 10_000;

/** What src/runner/watch-ports does for Node. Python loads a `sitecustomize` on its path by itself. */
const WATCH_PYTHON = `import os, socket

def note(what, address):
    log = os.environ.get("BUGWALK_PORT_LOG")
    if log and isinstance(address, tuple) and len(address) > 1 and address[1]:
        if what != "connected" or str(address[0]).startswith(("localhost", "127.", "0.0.0.0", "::")):
            with open(log, "a") as file:
                file.write("%s %s\\n" % (what, address[1]))

def watch(name, what):
    original = getattr(socket.socket, name)
    def method(self, address):
        note(what, address)
        result = original(self, address)
        if name == "bind":
            note("listening", self.getsockname())
        return result
    setattr(socket.socket, name, method)

watch("bind", "asked")
watch("connect", "connected")
watch("connect_ex", "connected")
`;

/** Resets the copy, and has each Node and Python process that follows note the ports that it uses. */
export async function resetWatched(copy: Copy): Promise<void> {
  const { root } = copy.sandbox;
  await copy.reset();
  await copy.sandbox.put(
    treeOf({
      'lab/watch-ports.cjs': runnerFile('watch-ports.cjs'),
      'lab/python/sitecustomize.py': WATCH_PYTHON,
      [LOG]: '',
    }),
  );
  copy.env.PYTHONPATH = [`${root}/lab/python`, copy.bench.host.file.env?.PYTHONPATH ?? []].flat().join(':');
  copy.env.NODE_OPTIONS = nodeOption('require', `${root}/lab/watch-ports.cjs`);
  copy.env.BUGWALK_PORT_LOG = `${root}/${LOG}`;
}

async function notedPorts(copy: Copy): Promise<Record<'asked' | 'listening' | 'connected', number[]>> {
  const lines = String((await copy.sandbox.get(LOG, LIMITS.reportBytes)) ?? '').split('\n');
  const given = [copy.port, ...Object.values(copy.services.ports)];
  const ports = (what: string) =>
    [
      ...new Set(lines.filter((line) => line.startsWith(what)).map((line) => Number(line.split(' ')[1]))),
    ].filter((port) => !given.includes(port));
  return { asked: ports('asked'), listening: ports('listening'), connected: ports('connected') };
}

/**
 * The ports that a watched copy named by number. Its processes must have ended: whatever still answers on
 * one of them is someone else's, and a suite that tested that would miss every bug.
 */
export async function namedPorts(copy: Copy): Promise<number[]> {
  const { job } = copy.bench;
  const { asked, listening, connected } = await notedPorts(copy);
  const named: number[] = [];
  for (const port of new Set([...asked, ...connected.filter((each) => !listening.includes(each))])) {
    const stranger = listening.includes(port)
      ? undefined
      : await copy.sandbox.connect(port).catch(() => undefined);
    stranger?.destroy();
    if (!stranger) named.push(port);
    else if (asked.includes(port) || (await httpGet(copy.sandbox, port, '/', 2000, job.signal)))
      throw portTaken(port);
    else
      job.warn(
        `The app or its suite uses a service on port ${port} that all copies share and the lab cannot reset.`,
      );
  }
  return named;
}

/** The app is up, and none of the paths that the lab guessed answers 2xx. */
export class NoReadyPath extends Error {}

/** Starts the clean app once to see which port it answers on, if not PORT, and which of the guesses at `ready`. */
export function findApp(bench: Bench, guesses?: string[]): Promise<{ ready: string; port?: number }> {
  const paths = guesses ?? [bench.host.file.ready];
  return withCopy(bench, { id: 'baseline', tree: bench.host.tree, seeds: 'clean' }, async (copy) => {
    let answeringSince: number | undefined;
    const hasSettled = () => Date.now() - (answeringSince ??= Date.now()) > SETTLE_MS;

    async function firstReady(port: number): Promise<string | undefined> {
      let mayRecover = false;
      for (const ready of paths) {
        const reply = await httpGet(copy.sandbox, port, ready, 30_000, bench.job.signal);
        if (isSuccess(reply) || !reply) return reply && ready;
        // A health path that answers 503 at first is a better sign than a page that answers at once.
        mayRecover ||= reply.status >= 500;
        if (mayRecover && !hasSettled()) return undefined;
      }
      if (guesses && port === copy.port && !mayRecover && hasSettled()) throw new NoReadyPath();
      return undefined;
    }
    let found: { ready: string; port?: number } = { ready: '/' };
    let elsewhereSince: number | undefined;

    async function isReady(): Promise<boolean> {
      const ready = await firstReady(copy.port);
      if (ready) found = { ready };
      if (ready || bench.host.file.port) return !!ready;
      const { asked, listening } = await notedPorts(copy);
      for (const port of asked.filter((each) => listening.includes(each)).reverse()) {
        const there = await firstReady(port);
        if (!there) continue;
        found = { ready: there, port };
        return Date.now() - (elsewhereSince ??= Date.now()) > OTHER_PORT_GRACE_MS;
      }
      return false;
    }

    await resetWatched(copy);
    await copy.start({ isReady }).catch(async (error: unknown) => {
      await copy.app?.kill();
      await namedPorts(copy);
      throw error;
    });
    return found;
  });
}
