import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { HostFile } from '../../../contract/host.ts';
import {
  Blobs,
  checkImageVersions,
  findBrowser,
  findServer,
  inTempFolder,
  parseFound,
  playwrightCli,
  runJob,
  serversOf,
  toolchainVariables,
  VERSION,
  type Database,
  type JobOptions,
  type Lab,
} from '../../core/index.ts';
import { installEnvironment, ownPorts, userPath, type Backend, type Bench } from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';
import { CODE_DIR } from './places.ts';
import { layerPath, tmpOf, UserSandbox } from './user-sandbox.ts';
import { must } from './users.ts';

/** SQLite is native code, and a container that grades once has nothing to remember. */
const NO_DATABASE = { query: () => Promise.resolve([]), transaction: () => Promise.resolve() };

/** Runs a job whose copies are users of this container, one copy at a time. */
export function onBench<T>(host: Host, options: JobOptions, work: (bench: Bench) => Promise<T>): Promise<T> {
  return inTempFolder(async (dir) => {
    const db = NO_DATABASE as unknown as Database;
    const lab: Lab = { dir, db, blobs: new Blobs(dir), running: new Map() };
    const backend = await backendFor(host.file);
    return runJob(lab, { kind: 'grade', subject: host.file.name }, options, (job) =>
      work({ job, backend, host }),
    );
  });
}

async function backendFor(file: HostFile): Promise<Backend> {
  const versions = imageVersions();
  checkImageVersions(file, { ...versions, node: process.versions.node }, 'the base image');
  const browser = await findBrowser();
  const servers = await Promise.all(serversOf(file.services).map(findServer));
  const env = {
    PATH: [...userPath(), ...servers.flatMap((server) => server?.bin ?? [])].join(':'),
    ...toolchainVariables(versions),
    BUGWALK_NODE: process.execPath,
    BUGWALK_PLAYWRIGHT: dirname(playwrightCli()),
    ...(browser && { BUGWALK_BROWSER: browser.path }),
  };

  return {
    environment: {
      sandbox: 'docker',
      platform: `${process.platform}-${process.arch}`,
      tools: { bugwalk: VERSION },
    },
    fingerprint: 'verifier',
    hasBrowser: !!browser,
    capacity: 1,
    hasLayer: (layer) => Promise.resolve(existsSync(layerPath(layer))),
    dropLayer: async (layer) => void (await must('rm', ['-rf', layerPath(layer)])),
    openApp: async ({ layer, network }) =>
      UserSandbox.open('app', { ...env, ...(network && (await installing(tmpOf('app')))) }, layer),
    openTool: (tool) => UserSandbox.open(tool, env),
    holdPorts: ownPorts,
  };
}

/** What the image's set-up script found. */
const imageVersions = () => parseFound(readFileSync(`${CODE_DIR}/found`, 'utf8'));

/** What an install leaves in its home is no part of the app. */
export const installing = async (tmp: string): Promise<Record<string, string>> => ({
  ...toolchainVariables(imageVersions()),
  ...(await installEnvironment(tmp, imageVersions())),
  HOME: tmp,
});
