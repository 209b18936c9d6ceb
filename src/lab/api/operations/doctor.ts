import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import semver from 'semver';
import { SERVICES } from '../../../contract/services.ts';
import type { Diagnosis } from '../../../contract/views.ts';
import {
  dependencyPath,
  findBrowser,
  findServer,
  HOW_TO_GET_A_BROWSER,
  howToGet,
  messageOf,
  openStore,
  serversNeeded,
  workspaceDir,
} from '../../core/index.ts';
import { findEngine, HOW_TO_GET_AN_ENGINE, whyNetworkIsShared } from '../../engine/index.ts';

interface Requirement {
  name: string;
  /** The features that need it. If this is absent, Bugwalk cannot work without it. */
  optional?: string;
  remedy: string;
  find(): Promise<string | undefined> | string | undefined;
}

const programVersion = (program: string) =>
  promisify(execFile)(program, ['--version']).then(
    ({ stdout }) => /\d+(\.\d+)+/.exec(stdout)?.[0],
    () => undefined,
  );

const REQUIREMENTS: Requirement[] = [
  {
    name: 'system',
    optional: 'local copies',
    remedy: 'On Windows, start Docker Desktop or run Bugwalk inside WSL.',
    find: () => (process.platform === 'win32' ? undefined : `${process.platform}-${process.arch}`),
  },
  {
    name: 'node',
    remedy: 'Install Node 20.19 or later.',
    find: () => (semver.gte(process.versions.node, '20.19.0') ? process.versions.node : undefined),
  },
  {
    name: 'git',
    remedy: 'Install git (`apt-get install git`, `xcode-select --install`).',
    find: () => programVersion('git'),
  },
  {
    name: 'workspace',
    remedy:
      'Set BUGWALK_HOME to a folder that you can write to. If SQLite does not load, run `npm rebuild sqlite3`.',
    async find() {
      const { db, dir } = await openStore(workspaceDir());
      await db.close();
      return dir;
    },
  },
  {
    name: 'npm',
    optional: 'hosts that install packages',
    remedy: 'It comes with Node.',
    find: () => programVersion('npm'),
  },
  {
    name: 'browser',
    optional: 'tests and checks that open a page',
    remedy: HOW_TO_GET_A_BROWSER,
    find: () => findBrowser().then((browser) => browser && `${browser.version} at ${browser.path}`),
  },
  {
    name: 'docker',
    optional: "sealed copies, and other people's cases",
    remedy: HOW_TO_GET_AN_ENGINE,
    find: () => findEngine().then((engine) => engine && `${engine.version} at ${engine.address.host}`),
  },
  {
    name: 'network',
    optional: 'local copies with a network of their own',
    remedy:
      'It takes Linux with util-linux and iproute2, and user namespaces (Ubuntu: `sysctl kernel.apparmor_restrict_unprivileged_userns=0`). Copies in Docker always have one.',
    async find() {
      const why = await whyNetworkIsShared();
      if (why) throw new Error(`local copies share the machine's, because ${why}`);
      return 'each local copy has its own';
    },
  },
  ...serversNeeded([...SERVICES]).map((name) => ({
    name,
    optional: `hosts with \`services: [${name}]\``,
    remedy: howToGet(name),
    find: () => findServer(name).then((server) => server && `${server.version} in ${server.bin}`),
  })),
  {
    name: 'python',
    optional: 'Python hosts',
    remedy: 'Install Python 3 with its venv module.',
    find: () => programVersion('python3'),
  },
  {
    name: 'electron',
    optional: 'the desktop window',
    remedy: '`npm start` in a checkout downloads it. `bugwalk serve` gives the same screens in a browser.',
    find() {
      const electron = dependencyPath('electron');
      return electron && existsSync(join(electron, 'path.txt')) ? electron : undefined;
    },
  },
];

/** What this machine has, what it lacks, and how to get that. */
export function examineMachine(): Promise<Diagnosis[]> {
  return Promise.all(
    REQUIREMENTS.map(async (requirement): Promise<Diagnosis> => {
      const about = { name: requirement.name, required: !requirement.optional };
      try {
        const detail = await requirement.find();
        if (detail) return { ...about, ok: true, detail };
        return {
          ...about,
          ok: false,
          detail: requirement.optional ? `missing; needed only for ${requirement.optional}` : 'missing',
          remedy: requirement.remedy,
        };
      } catch (error) {
        return {
          ...about,
          ok: false,
          detail: messageOf(error).split('\n')[0] ?? '',
          remedy: requirement.remedy,
        };
      }
    }),
  );
}
