import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  inFolder,
  keyOf,
  randomId,
  shellWord,
  treeId,
  under,
  withLease,
  writeAtomic,
  type Tree,
} from '../../core/index.ts';
import { DEFAULT_APP_PORT, type AppSandbox, type Ports } from '../sandbox/sandbox.ts';
import { withApp, type CopyBench } from './bench.ts';
import { commandOptions, runStep } from './commands.ts';
import { installedLayer } from './install.ts';
import { runLabCommand } from './reads.ts';
import { regenerate } from './regenerate.ts';
import { CopyServices } from './services/services.ts';
import { appVariables, buildsInPort } from './variables.ts';

/** A tree to build. */
export interface BuildInput {
  tree: Tree;
  /** Saves the build's cache under this name, for other builds to start from. */
  saveCacheAs?: 'clean' | 'buggy';
  /**
   * The build whose cache this one starts from. Use a tree with the opposite expected result, so that a wholly stale
   * build fails the case. A partly stale build could still pass, so the bug, its fix and a graded fix reuse no cache.
   */
  reuseCacheFrom?: BuildInput;
}

const CACHE_TAR = 'build-cache.tar';
const MAX_CACHE_BYTES = 2 ** 31 - 1024;

/** The layer to open a copy from, and whether it holds the tree already. Each build runs once, across processes too. */
export async function layerFor(
  bench: CopyBench,
  copy: string,
  source: BuildInput,
): Promise<{ family: string; layer: string; holdsTree: boolean }> {
  const { backend, host, job, cold } = bench;
  const { build, dir, env, services, databases, database_users, build_cache } = host.file;
  const family = await installedLayer(bench, copy);
  if (!build) return { family, layer: family, holdsTree: false };

  const caches = cold ? undefined : build_cache;
  const keyFor = ({ tree, reuseCacheFrom, saveCacheAs }: BuildInput): string =>
    keyOf(
      'build',
      family,
      build,
      dir,
      env,
      [services, databases, database_users],
      buildsInPort(host.file) && requiredPort(bench),
      build_cache,
      treeId(tree),
      caches && reuseCacheFrom && keyFor(reuseCacheFrom),
      saveCacheAs !== 'clean' && bench.buildCacheSalt,
    );
  const cacheFile = (input: BuildInput) => join(job.store.dir, 'cache', 'builds', `${keyFor(input)}.tar`);

  async function buildLayer(wanted: BuildInput, layer: string): Promise<void> {
    const parent = caches && wanted.reuseCacheFrom;
    if (parent && !(await backend.hasLayer(keyFor(parent)))) await buildLayer(parent, keyFor(parent));
    const ports = await backend.holdPorts({ others: [] }, job.signal);
    // Caches hold absolute paths, so builds that use them take turns in one place.
    await withApp(
      bench,
      { family: caches ? keyOf(family, 'builds') : family, layer: family, ports },
      async (sandbox) => {
        await sandbox.put(under('app', wanted.tree));
        await regenerate(bench, copy, sandbox, wanted.tree);
        const cache = parent && (await readFile(cacheFile(parent)).catch(() => undefined));
        if (cache && parent.saveCacheAs) {
          await sandbox.put([[CACHE_TAR, { bytes: cache, executable: false }]]);
          await runLabCommand(bench, sandbox, `tar -xf ${CACHE_TAR} -C app && rm ${CACHE_TAR}`);
          job.emit({ type: 'reused', copy, phase: 'build cache', from: `${parent.saveCacheAs} build` });
        }
        await runBuild(bench, copy, sandbox, ports);
        const kept =
          build_cache && (await takeCaches(bench, sandbox, build_cache, !!caches && !!wanted.saveCacheAs));
        if (kept) await writeAtomic(cacheFile(wanted), kept);
        await sandbox.keep(layer);
      },
    ).finally(() => ports.release());
  }

  const layer = cold ? keyOf(keyFor(source), randomId()) : keyFor(source);
  const isNew =
    !(await backend.hasLayer(layer)) &&
    (await withLease(
      [inFolder(job.store.dir, `layer ${caches ? `builds of ${family}` : layer}`)],
      job.signal,
      async () => {
        if (await backend.hasLayer(layer)) return false;
        await buildLayer(source, layer);
        return true;
      },
    ));
  if (!isNew) job.emit({ type: 'reused', copy, phase: 'build', from: 'cache' });
  return { family, layer, holdsTree: true };
}

/** Removes the caches from the sandbox, since they hold other trees' code. Returns them as a tar if `wanted`. */
async function takeCaches(
  bench: CopyBench,
  sandbox: AppSandbox,
  caches: string[],
  wanted: boolean,
): Promise<Buffer | undefined> {
  const paths = caches.map((path) => shellWord(`./${path}`)).join(' ');
  if (wanted)
    await runLabCommand(bench, sandbox, `cd app && mkdir -p ${paths} && tar -cf ../${CACHE_TAR} ${paths}`);
  const tar = wanted ? await sandbox.get(CACHE_TAR, MAX_CACHE_BYTES) : undefined;
  await runLabCommand(bench, sandbox, `rm -f ${CACHE_TAR} && cd app && rm -rf ${paths}`);
  return tar;
}

/** The port that every copy of this host must have, if there is one. */
export const requiredPort = ({ host: { file }, baseline }: CopyBench): number | undefined =>
  file.port ?? baseline?.port ?? (buildsInPort(file) ? DEFAULT_APP_PORT : undefined);

/** Some builds check or read the database, so a build has the host's services. */
async function runBuild(bench: CopyBench, copy: string, sandbox: AppSandbox, ports: Ports): Promise<void> {
  const services = await CopyServices.beside(bench, sandbox, ports.services);
  const quotable = appVariables(requiredPort(bench) ?? DEFAULT_APP_PORT, sandbox.root);
  const options = commandOptions(bench, services.env, undefined, quotable);
  await runStep(bench, copy, sandbox, 'build', options).finally(() => services.stop());
  // Like the services' data, what a build puts in DATA_DIR reaches no copy.
  await runLabCommand(bench, sandbox, 'rm -rf data && mkdir data');
}
