import { availableParallelism, totalmem } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { HostFile } from '../../../../contract/host.ts';
import type { ServiceName } from '../../../../contract/services.ts';
import {
  findBrowser,
  keyOf,
  MachineError,
  playwrightCli,
  provideServer,
  provideToolchain,
  serversNeeded,
  toolchainVariables,
  VERSION,
  versionAt,
  type InstalledServer,
  type RunningJob,
} from '../../../core/index.ts';
import { withLayerHolds } from '../cache/evict.ts';
import { maxParallelCopies, ownPorts, type AppOptions, type Backend, type Sandbox } from '../sandbox.ts';
import { dropLocalLayer, hasLocalLayer, openLocalApp } from './app.ts';
import { installEnvironment, userPath } from './environment.ts';
import { NetworkGuard } from './guard.ts';
import { Namespace, whyNetworkIsShared } from './namespace.ts';
import type { Network } from './network.ts';
import { anyPortBut, holdSharedPorts } from './ports.ts';
import { LocalSandbox, makeTempFolder, removeLocalLeftovers } from './sandbox.ts';

/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;

const NO_LOCAL_ON_WINDOWS =
  'Local copies need Linux or macOS. On Windows, start Docker Desktop or run Bugwalk inside WSL.';

export async function localBackend(job: RunningJob, file: HostFile): Promise<Backend> {
  if (process.platform === 'win32') throw new MachineError(NO_LOCAL_ON_WINDOWS);
  const { store, signal, note } = job;
  const browser = await findBrowser();
  const toolchain = await provideToolchain(join(store.dir, 'tools'), file, { note, signal });
  const servers = new Map<ServiceName, InstalledServer>();
  for (const name of serversNeeded(file.services))
    servers.set(name, await provideServer(join(store.dir, 'tools'), name, { note, signal }));
  const isShared = !!(await whyNetworkIsShared());

  const PATH = [...toolchain.path, ...userPath(), ...[...servers.values()].map(({ bin }) => bin)].join(
    delimiter,
  );
  const env = {
    PATH,
    ...toolchainVariables(toolchain.versions),
    ...(browser && { BUGWALK_BROWSER: browser.path }),
  };
  const platform = `${process.platform}-${process.arch}`;
  const tools = {
    bugwalk: VERSION,
    playwright: versionAt(dirname(playwrightCli())),
    ...toolchain.versions,
    ...(browser && { browser: `Chromium ${browser.version}` }),
    ...Object.fromEntries([...servers].map(([name, { version }]) => [name, version])),
  };

  async function installEnv(scratch: string): Promise<Record<string, string>> {
    // Files that an install writes to HOME are not part of the app.
    const HOME = join(scratch, 'root', 'home');
    const downloads = join(store.dir, 'cache', 'downloads');
    return { ...env, ...(await installEnvironment(downloads, toolchain.versions, { PATH, scratch })), HOME };
  }

  return {
    environment: { sandbox: 'local', platform, tools },
    fingerprint: keyOf('local', platform, toolchain.versions, isShared, store.dir),
    hasBrowser: !!browser,
    capacity: maxParallelCopies({ cores: availableParallelism(), memoryBytes: totalmem() }, file),
    hasLayer: withLayerHolds(job, (layer) => hasLocalLayer(store, layer)),
    dropLayer: (layer) => dropLocalLayer(store, layer),
    async openApp(options) {
      if (options.network) return openLocalApp(job, options, installEnv);
      const sandbox = await openLocalApp(job, options, () => Promise.resolve(env));
      return isolate(
        sandbox,
        isShared ? guardFor(sandbox, options, file, PATH) : namespaceFor(sandbox, options.beside),
      );
    },
    async openTool(tool, beside) {
      const uid = tool === 'postgres' && process.getuid?.() === 0 ? NOBODY : undefined;
      const server = tool === 'checks' ? undefined : servers.get(tool);
      const toolEnv = {
        ...(server ? { PATH: [server.bin, ...userPath()].join(delimiter) } : env),
        // The checks and the mail sink run on the lab's own Node and packages, whatever the host uses.
        BUGWALK_NODE: process.execPath,
        ELECTRON_RUN_AS_NODE: '1',
        BUGWALK_PLAYWRIGHT: dirname(playwrightCli()),
      };
      const sandbox = new LocalSandbox(store, await makeTempFolder(store, uid), { env: toolEnv, uid });
      return isShared ? sandbox : isolate(sandbox, namespaceFor(sandbox, beside));
    },
    holdPorts: (fixed, until) =>
      isShared
        ? holdSharedPorts(fixed, file.services, until, () => removeLocalLeftovers(store))
        : ownPorts({ app: fixed.app ?? anyPortBut(fixed.others) }),
  };
}

async function isolate<T extends LocalSandbox>(sandbox: T, network: Promise<Network>): Promise<T> {
  try {
    sandbox.network = await network;
    return sandbox;
  } catch (error) {
    await sandbox.destroy();
    throw error;
  }
}

const namespaceFor = ({ scratch }: LocalSandbox, beside?: Sandbox): Promise<Network> =>
  beside instanceof LocalSandbox && beside.network instanceof Namespace
    ? Promise.resolve(beside.network.share())
    : Namespace.open(scratch.place);

const guardFor = (
  { scratch, root }: LocalSandbox,
  { beside, ports }: AppOptions,
  { services }: HostFile,
  path: string,
) =>
  NetworkGuard.open({
    place: scratch.place,
    root,
    ids: [scratch.id, ...(beside instanceof LocalSandbox ? [beside.scratch.id] : [])],
    ports,
    services,
    path,
  });
