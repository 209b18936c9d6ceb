import { portNamesOf, SERVICE_TITLES, serviceAt } from '../../../contract/services.ts';
import { LIMITS, nodeOption, runnerFile, treeOf } from '../../core/index.ts';
import type { Copy } from '../copy/copy.ts';
import { httpGet } from '../sandbox/http.ts';
import { portTaken } from '../sandbox/local/ports.ts';

const PORT_LOG = 'lab/ports.log';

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

/** Resets the copy, and has each Node and Python process that follows log the ports that it uses. */
export async function resetWatched(copy: Copy): Promise<void> {
  const { root } = copy.sandbox;
  await copy.reset();
  await copy.sandbox.put(
    treeOf({
      'lab/watch-ports.cjs': runnerFile('watch-ports.cjs'),
      'lab/python/sitecustomize.py': WATCH_PYTHON,
      [PORT_LOG]: '',
    }),
  );
  copy.env.PYTHONPATH = [`${root}/lab/python`, copy.bench.host.file.env?.PYTHONPATH ?? []].flat().join(':');
  copy.env.NODE_OPTIONS = nodeOption('require', `${root}/lab/watch-ports.cjs`);
  copy.env.BUGWALK_PORT_LOG = `${root}/${PORT_LOG}`;
}

export async function notedPorts(copy: Copy): Promise<Record<'asked' | 'listening' | 'connected', number[]>> {
  const lines = String((await copy.sandbox.get(PORT_LOG, LIMITS.reportBytes)) ?? '').split('\n');
  const services = portNamesOf(copy.bench.host.file.services).map((name) => copy.services.ports[name]);
  const given = [copy.port, ...services];
  const ports = (what: string) =>
    [
      ...new Set(lines.filter((line) => line.startsWith(what)).map((line) => Number(line.split(' ')[1]))),
    ].filter((port) => !given.includes(port));
  return { asked: ports('asked'), listening: ports('listening'), connected: ports('connected') };
}

/**
 * Returns the ports that a watched copy used by number. The copy's processes must have ended. Where copies share the
 * machine's network, whatever still answers on such a port is another program. A suite's browser could test that
 * program instead of the app, and miss every bug.
 */
export async function namedPorts(copy: Copy, warn = copy.bench.job.warn): Promise<number[]> {
  const { host, job } = copy.bench;
  const { asked, listening, connected } = await notedPorts(copy);
  const named: number[] = [];
  for (const port of new Set([...asked, ...connected.filter((each) => !listening.includes(each))])) {
    const service = asked.includes(port) ? undefined : serviceAt(port);
    if (service) {
      if (!host.file.services?.includes(service))
        warn(
          `The app or its suite looks for ${SERVICE_TITLES[service]} on port ${port}, and a copy cannot reach this machine's. Add ${service} to \`services\` in the host file.`,
        );
      continue;
    }
    const otherProgram = listening.includes(port)
      ? undefined
      : await copy.sandbox.connect(port).catch(() => undefined);
    otherProgram?.destroy();
    if (!otherProgram) named.push(port);
    else if (asked.includes(port) || (await httpGet(copy.sandbox, port, '/', 2000, job.signal)))
      throw portTaken(port);
    else warn(`The app or its suite was refused a connection to port ${port}, which is another program's.`);
  }
  return named;
}
