import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import which from 'which';
import {
  OTHER_SMTP_PORTS,
  portNamesOf,
  STANDARD_PORTS,
  type ServiceName,
} from '../../../../contract/services.ts';
import type { GuardSettings } from '../../../../runner/protocol.cts';
import { listFolderSync, MARK, nodeOption, packagePath, runnerFile } from '../../../core/index.ts';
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
  /** The PATH of the copy's commands. */
  path: string;
}

const resource = (name: string) => readFile(packagePath('resources', 'guard', name));
const LOCAL_ADDRESS = /(?<![\w.-])(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)\b/g;

/** The command-line clients of each service. */
const CLIENTS = {
  postgres: [
    'psql',
    'createdb',
    'dropdb',
    'createuser',
    'dropuser',
    'clusterdb',
    'reindexdb',
    'vacuumdb',
    'pg_dump',
    'pg_dumpall',
    'pg_restore',
    'pg_isready',
    'pgbench',
  ],
  mysql: [
    'mysql',
    'mariadb',
    ...['admin', 'check', 'dump', 'import', 'show'].flatMap((tool) => [`mysql${tool}`, `mariadb-${tool}`]),
  ],
  mongodb: ['mongosh', 'mongo', 'mongodump', 'mongorestore', 'mongoimport', 'mongoexport', 'mongofiles'],
  redis: ['redis-cli', 'valkey-cli'],
};

/** Python runs this line at its start, even where a command has replaced PYTHONPATH. */
const PTH_LINE =
  "import os, sys; 'BUGWALK_GUARD' in os.environ and sys.path.insert(0, os.environ['BUGWALK_GUARD'])\n";

/**
 * Restricts the network on systems without network namespaces. Every Node and Python process preloads code that binds
 * listeners to loopback, refuses connections outside the copy, and redirects standard ports to the copy's services.
 */
export class NetworkGuard implements Network {
  private constructor(
    private readonly dir: string,
    private readonly redirects: Record<number, number>,
  ) {}

  /** Call it once the sandbox has its installed packages. */
  static async open(options: GuardOptions): Promise<NetworkGuard> {
    const { place, root, ports } = options;
    const dir = join(place, 'guard');
    const redirects = portRedirects(options);
    const given = [ports?.app ?? [], Object.values(redirects)].flat();
    const settings: GuardSettings = {
      ports: { ...Object.fromEntries(given.map((port) => [port, port])), ...redirects },
      folders: [root, place],
    };
    for (const folder of ['listening', 'bin']) await mkdir(join(dir, folder), { recursive: true });
    await writeFile(join(dir, 'guard.json'), JSON.stringify(settings));
    await writeFile(join(dir, 'marks'), options.ids.map((id) => `${MARK}=${id}\n`).join(''));
    for (const name of ['network-guard.cjs', 'client-guard.cjs'])
      await writeFile(join(dir, name), runnerFile(name));
    for (const name of ['sitecustomize.py', 'owns-port.sh'])
      await writeFile(join(dir, name), await resource(name));
    await writeFile(join(dir, 'bin', 'node'), await resource('node.sh'), { mode: 0o755 });
    await shimClients(dir, options.path);
    await guardVirtualEnvironments(join(root, 'app'));
    return new NetworkGuard(dir, redirects);
  }

  enter(launch: Launch): Launch {
    // The guard cannot intercept native drivers such as Prisma's, but most of them read their URL from the environment.
    const redirected = (value: string) =>
      value.replace(LOCAL_ADDRESS, (whole, port: string) =>
        port in this.redirects ? `127.0.0.1:${this.redirects[Number(port)]}` : whole,
      );
    const env = Object.fromEntries(
      Object.entries(launch.env).map(([name, value]) => [name, redirected(value)]),
    );
    const preload = nodeOption('require', join(this.dir, 'network-guard.cjs'));
    const prepend = (own: string, name: string, separator: string) =>
      env[name] ? `${own}${separator}${env[name]}` : own;
    return {
      ...launch,
      env: {
        ...env,
        BUGWALK_GUARD: this.dir,
        BUGWALK_GUARD_OPTION: preload,
        NODE_OPTIONS: prepend(preload, 'NODE_OPTIONS', ' '),
        PYTHONPATH: prepend(this.dir, 'PYTHONPATH', delimiter),
        PATH: prepend(join(this.dir, 'bin'), 'PATH', delimiter),
      },
    };
  }

  async forgetListeners(): Promise<void> {
    await rm(join(this.dir, 'listening'), { recursive: true, force: true });
    await mkdir(join(this.dir, 'listening'));
  }

  release(): void {}
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Only installed clients get a shim, so that a script that checks for a client gets the true answer. */
async function shimClients(dir: string, path: string): Promise<void> {
  const router = [process.execPath, join(dir, 'client-guard.cjs')].map(quoted).join(' ');
  for (const [service, names] of Object.entries(CLIENTS)) {
    for (const name of names) {
      const program = which.sync(name, { path, nothrow: true });
      if (!program) continue;
      const shim = [
        '#!/bin/sh',
        `routed=$(NODE_OPTIONS= ELECTRON_RUN_AS_NODE=1 ${router} ${service} "$@" </dev/null) || exit`,
        'eval "$routed"',
        `exec ${quoted(program)} "$@"\n`,
      ];
      await writeFile(join(dir, 'bin', name), shim.join('\n'), { mode: 0o755 });
    }
  }
}

async function guardVirtualEnvironments(app: string): Promise<void> {
  for (const lib of ['', ...listFolderSync(app)].map((folder) => join(app, folder, '.venv', 'lib'))) {
    for (const python of listFolderSync(lib).filter((name) =>
      listFolderSync(join(lib, name)).includes('site-packages'),
    ))
      await writeFile(join(lib, python, 'site-packages', 'bugwalk-guard.pth'), PTH_LINE);
  }
}

/** Maps each standard port of the copy's services to the port that the service really uses. */
function portRedirects({ ports, services }: GuardOptions): Record<number, number> {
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
