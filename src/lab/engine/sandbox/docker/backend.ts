import { dirname } from 'node:path';
import semver from 'semver';
import type { HostFile } from '../../../../contract/host.ts';
import {
  checkImageVersions,
  keyOf,
  playwrightCli,
  VERSION,
  versionAt,
  type RunningJob,
} from '../../../core/index.ts';
import { withLayerHolds } from '../cache/evict.ts';
import { localBackend } from '../local/backend.ts';
import { registryEnvironment } from '../local/environment.ts';
import { maxParallelCopies, ownPorts, type Backend, type Sandbox } from '../sandbox.ts';
import { layerArchive } from './archives.ts';
import { Container, engineFault, imageName, TMP, type ContainerOptions } from './container.ts';
import type { DockerEngine } from './engine.ts';
import { baseFor, defaultBase, inspectImage, provideImage } from './image.ts';
import { containerLimits, DEFAULT_LIMITS } from './limits.ts';

export async function dockerBackend(
  job: RunningJob,
  file: HostFile,
  engine: DockerEngine,
  trusted: boolean,
): Promise<Backend> {
  const { store } = job;
  const base = baseFor(file);
  const image = await provideImage(job, engine, base, file);
  const node = image.versions.node ?? '0.0.0';
  checkImageVersions(file, image.versions, base).forEach((note) => job.note(note));
  const checksImage = semver.gte(node, '20.0.0') ? image : await provideImage(job, engine, defaultBase());
  const limits = containerLimits(file);
  const open = (options: Partial<ContainerOptions>) =>
    Container.open(store, engine, { image: image.id, user: 'app', env: image.env, limits, ...options });
  const asContainer = (sandbox?: Sandbox) => (sandbox instanceof Container ? sandbox : undefined);
  const tools = {
    bugwalk: VERSION,
    playwright: versionAt(dirname(playwrightCli())),
    ...image.versions,
    docker: engine.version,
    image: image.id,
  };

  return {
    environment: { sandbox: 'docker', platform: engine.platform, tools },
    fingerprint: keyOf('docker', engine.platform, image.id, store.dir),
    hasBrowser: true,
    capacity: maxParallelCopies(engine, file),
    hasLayer: withLayerHolds(job, async (layer) => !!(await inspectImage(engine, imageName(layer))), engine),
    dropLayer: (layer) =>
      engine.docker
        .getImage(imageName(layer))
        .remove()
        .then(() => undefined, engineFault),
    async openApp({ layer, network, beside }) {
      // Files that an install writes to HOME are not part of the app.
      const env = network
        ? { ...image.env, ...(await registryEnvironment(image.versions)), HOME: TMP }
        : image.env;
      return open({ image: layer ? imageName(layer) : image.id, env, network, beside: asContainer(beside) });
    },
    openTool(tool, beside) {
      const { id, env } = tool === 'checks' || tool === 'smtp' ? checksImage : image;
      // A service stores the app's data, so it gets the host's disk limit if that is higher than the default.
      const toolLimits = { ...DEFAULT_LIMITS, diskMb: Math.max(limits.diskMb, DEFAULT_LIMITS.diskMb) };
      return open({ limits: toolLimits, image: id, env, user: tool, beside: asContainer(beside) });
    },
    holdPorts: ownPorts,

    async installer() {
      const networks = await engine.docker.listNetworks().catch(engineFault);
      const isOffline = !networks.some(({ Driver }) => Driver === 'bridge');
      if (!isOffline || !trusted || engine.platform !== `${process.platform}-${process.arch}`)
        return undefined;
      job.note(
        "The engine's containers have no network, so the install runs on this machine and is copied in.",
      );
      return {
        // Native modules must be built for the Node that will load them.
        backend: await localBackend(job, {
          ...file,
          node: String(semver.major(node)),
          python: image.versions.python,
          services: undefined,
        }),
        async copyIn(from, layer) {
          const container = await open({ archive: layerArchive(store, from) });
          await container.keep(layer).finally(() => container.destroy());
        },
      };
    },
  };
}
