import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import {
  OTHER_SMTP_PORTS,
  portNamesOf,
  STANDARD_PORTS,
  type ServiceName,
} from '../../../contract/services.ts';
import type { GuardSettings } from '../../../runner/protocol.cts';
import { nodeOption } from '../../base/files.ts';
import { packagePath, runnerFile } from '../../base/package.ts';
import { MARK } from '../../machine/processes.ts';
import { namesIn } from '../../machine/toolchain-store.ts';
import type { Launch } from '../box.ts';
import type { Ports } from '../sandbox.ts';
import type { Network } from './network.ts';

export interface GuardOptions {
  /** The sandbox's scratch folder. */
  place: string;
  root: string;
  /** The ids of the sandboxes whose processes count as the copy's own. */
  ids: string[];
  ports?: Ports;
  services?: ServiceName[];
}

const resource = (name: string) => readFile(packagePath('resources', 'guard', name));
const LOCAL_ADDRESS = /(?<![\w.-])(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)\b/g;

/** Python runs this line at its start, even where a command has replaced PYTHONPATH. */
const PTH_LINE =
  "import os, sys; 'BUGWALK_GUARD' in os.environ and sys.path.insert(0, os.environ['BUGWALK_GUARD'])\n";

/**
 * For a system with no network namespaces. Every Node and Python process loads code that keeps its listeners on
 * loopback, refuses connections to what is not the copy's own, and leads standard ports to the copy's services.
 */
export class Guard implements Network {
  private constructor(
    private readonly dir: string,
    private readonly redirects: Record<number, number>,
  ) {}

  /** Call it once the sandbox has its installed packages. */
  static async open(options: GuardOptions): Promise<Guard> {
    const { place, root, ports } = options;
    const dir = join(place, 'guard');
    const redirects = redirectsOf(options);
    const given = [ports?.app ?? [], Object.values(redirects)].flat();
    const settings: GuardSettings = {
      ports: { ...Object.fromEntries(given.map((port) => [port, port])), ...redirects },
      folders: [root, place],
    };
    for (const folder of ['listening', 'bin']) await mkdir(join(dir, folder), { recursive: true });
    await writeFile(join(dir, 'guard.json'), JSON.stringify(settings));
    await writeFile(join(dir, 'marks'), options.ids.map((id) => `${MARK}=${id}\n`).join(''));
    await writeFile(join(dir, 'network-guard.cjs'), runnerFile('network-guard.cjs'));
    for (const name of ['sitecustomize.py', 'owns-port.sh'])
      await writeFile(join(dir, name), await resource(name));
    await writeFile(join(dir, 'bin', 'node'), await resource('node.sh'), { mode: 0o755 });
    await coverVirtualEnvironments(join(root, 'app'));
    return new Guard(dir, redirects);
  }

  enter(launch: Launch): Launch {
    // Drivers in native code, such as Prisma's, are out of the guard's sight but mostly read their URL from here.
    const redirected = (value: string) =>
      value.replace(LOCAL_ADDRESS, (whole, port: string) =>
        port in this.redirects ? `127.0.0.1:${this.redirects[Number(port)]}` : whole,
      );
    const env = Object.fromEntries(
      Object.entries(launch.env).map(([name, value]) => [name, redirected(value)]),
    );
    const preload = nodeOption('require', join(this.dir, 'network-guard.cjs'));
    const before = (own: string, name: string, separator: string) =>
      env[name] ? `${own}${separator}${env[name]}` : own;
    return {
      ...launch,
      env: {
        ...env,
        BUGWALK_GUARD: this.dir,
        BUGWALK_GUARD_OPTION: preload,
        NODE_OPTIONS: before(preload, 'NODE_OPTIONS', ' '),
        PYTHONPATH: before(this.dir, 'PYTHONPATH', delimiter),
        PATH: before(join(this.dir, 'bin'), 'PATH', delimiter),
      },
    };
  }

  release(): void {}
}

async function coverVirtualEnvironments(app: string): Promise<void> {
  for (const lib of ['', ...namesIn(app)].map((folder) => join(app, folder, '.venv', 'lib'))) {
    for (const python of namesIn(lib).filter((name) => namesIn(join(lib, name)).includes('site-packages')))
      await writeFile(join(lib, python, 'site-packages', 'bugwalk-guard.pth'), PTH_LINE);
  }
}

/** The copy's own port for each standard port of its services. */
function redirectsOf({ ports, services }: GuardOptions): Record<number, number> {
  if (!ports) return {};
  return Object.fromEntries(
    portNamesOf(services).flatMap((name) =>
      [STANDARD_PORTS[name], ...(name === 'smtp' ? OTHER_SMTP_PORTS : [])].map((standard) => [
        standard,
        ports.services[name],
      ]),
    ),
  );
}
