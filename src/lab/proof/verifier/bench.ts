import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { HostFile } from '../../../contract/host.ts';
import {
  Blobs,
  checkImageVersions,
  explainFullDisk,
  failureCause,
  findBrowser,
  findServer,
  inTempFolder,
  parseImageReport,
  playwrightCli,
  serversNeeded,
  toolchainVariables,
  VERSION,
  watchMachine,
} from '../../core/index.ts';
import {
  installEnvironment,
  ownPorts,
  userPath,
  type Backend,
  type CopyBench,
  type CopyJob,
} from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';
import { CODE_DIR } from './places.ts';
import { layerPath, UserSandbox, userTempFolder } from './user-sandbox.ts';
import { runImageProgram } from './users.ts';

/**
 * Runs `work` on a bench whose copies are users of this container, one copy at a time. There is no database and no
 * journal: SQLite is native code, and a container that grades once has nothing to remember.
 */
export function withVerifierBench<T>(
  host: Host,
  work: (bench: CopyBench, assertUnbroken: () => void) => Promise<T>,
): Promise<T> {
  return inTempFolder(async (dir) => {
    const backend = await backendFor(host.file);
    const controller = new AbortController();
    const machine = watchMachine(dir, controller);
    const job: CopyJob = {
      store: { dir, blobs: new Blobs(dir) },
      signal: controller.signal,
      emit: () => undefined,
      warn: () => undefined,
    };
    try {
      return await work({ job, backend, host }, machine.assertUnbroken);
    } catch (error) {
      throw explainFullDisk(failureCause(job, error), dir);
    } finally {
      machine.stop();
    }
  });
}

async function backendFor(file: HostFile): Promise<Backend> {
  const versions = imageVersions();
  checkImageVersions(file, { ...versions, node: process.versions.node }, 'the base image');
  const browser = await findBrowser();
  const servers = await Promise.all(serversNeeded(file.services).map(findServer));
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
    dropLayer: async (layer) => void (await runImageProgram('rm', ['-rf', layerPath(layer)])),
    openApp: async ({ layer, network }) =>
      UserSandbox.open(
        'app',
        { ...env, ...(network && (await imageInstallEnvironment(userTempFolder('app')))) },
        layer,
      ),
    openTool: (tool) => UserSandbox.open(tool, env),
    holdPorts: ownPorts,
  };
}

/** The tool versions that the image's set-up script found. */
const imageVersions = () => parseImageReport(readFileSync(`${CODE_DIR}/found`, 'utf8'));

/** The variables of an install. Its home is a temporary folder, since what it leaves there is no part of the app. */
export const imageInstallEnvironment = async (tmp: string): Promise<Record<string, string>> => ({
  ...toolchainVariables(imageVersions()),
  ...(await installEnvironment(tmp, imageVersions())),
  HOME: tmp,
});
