import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import type { ServiceName } from '../../../contract/services.ts';
import { listFolderSync } from '../util/list-folder.ts';

/** The services that need a server installed. The mail sink does not: it is the lab's own code. */
export type ServerName = Exclude<ServiceName, 'smtp'>;

export interface InstalledServer {
  /** The folder of its programs. */
  bin: string;
  version: string;
}

interface ServerPackage {
  /** Any one will do, and the first is preferred. */
  programs: string[];
  /** Matches the folders in `PACKAGE_PARENTS` that have the programs under `bin`. */
  folders: RegExp;
  install: string;
  /** The conda-forge package that the lab may download, and the program in it. */
  conda?: { name: string; program: string };
}

export const SERVERS: Record<ServerName, ServerPackage> = {
  postgres: {
    programs: ['initdb'],
    folders: /^(postgresql@?|pgsql-)?\d*$/,
    install: '`apt-get install postgresql`, `brew install postgresql`',
  },
  mysql: {
    programs: ['mariadbd', 'mysqld'],
    folders: /^(mariadb|mysql)(@[\d.]+)?$/,
    install: '`apt-get install mariadb-server`, `brew install mariadb`',
    conda: { name: 'mysql-server', program: 'mysqld' },
  },
  mongodb: {
    programs: ['mongod'],
    folders: /^mongodb(-community)?(@[\d.]+)?$/,
    install:
      "`brew install mongodb/brew/mongodb-community`, MongoDB's own packages, or conda-forge's `mongodb`",
    conda: { name: 'mongodb', program: 'mongod' },
  },
  redis: {
    programs: ['redis-server', 'valkey-server'],
    folders: /^(redis|valkey)(@[\d.]+)?$/,
    install: '`apt-get install redis-server`, `brew install redis`',
    conda: { name: 'redis-server', program: 'redis-server' },
  },
};

/** Where packages keep a server's programs when they leave them off PATH. */
const PACKAGE_PARENTS = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt', '/usr/local', '/usr'];
const SYSTEM_FOLDERS = ['/usr/sbin', '/usr/libexec'];

export const serversNeeded = (services: ServiceName[] = []): ServerName[] =>
  [...new Set(services)].filter((name) => name !== 'smtp');

export const howToGet = (name: ServerName): string =>
  `Install it (${SERVERS[name].install}), or put its \`${SERVERS[name].programs.join('` or `')}\` on PATH. No server needs to run.${SERVERS[name].conda ? ' If micromamba, mamba or conda is installed, the lab fetches it.' : ''}`;

export async function findServer(name: ServerName): Promise<InstalledServer | undefined> {
  const { programs, folders } = SERVERS[name];
  const packaged = PACKAGE_PARENTS.flatMap((parent) =>
    listFolderSync(parent)
      .filter((entry) => folders.test(entry))
      .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
      .map((entry) => join(parent, entry, 'bin')),
  );
  const program = ['', ...packaged, ...SYSTEM_FOLDERS]
    .flatMap((folder) => programs.map((each) => which.sync(join(folder, each), { nothrow: true })))
    .find(Boolean);
  return program ? serverAt(program) : undefined;
}

/** Returns undefined if the program does not run. */
export function serverAt(program: string): Promise<InstalledServer | undefined> {
  return promisify(execFile)(program, ['--version']).then(
    ({ stdout }) => ({
      bin: dirname(realpathSync(program)),
      // MySQL prints its own path first, which may hold a number.
      version: /\d+(\.\d+)*/.exec(stdout.replace(program, ''))?.[0] ?? 'unknown',
    }),
    () => undefined,
  );
}
