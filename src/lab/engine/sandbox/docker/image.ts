import { posix } from 'node:path';
import type Docker from 'dockerode';
import semver from 'semver';
import type { HostFile } from '../../../../contract/host.ts';
import {
  acrossWorkspaces,
  keyOf,
  lineFor,
  MachineError,
  messageOf,
  needsPython,
  NODE,
  parseImageReport,
  toolchainVariables,
  withLease,
  type Leasable,
  type RunningJob,
} from '../../../core/index.ts';
import { registryEnvironment } from '../local/environment.ts';
import { lastLines } from '../output.ts';
import { runCommand } from '../run.ts';
import { labArchive, labArchiveKey } from './archives.ts';
import { Container, engineFault, imageName, LAB, ROOT, USERS, withEngineTimeout } from './container.ts';
import { engineStatus, type DockerEngine } from './engine.ts';
import { DEFAULT_LIMITS } from './limits.ts';
import { MONGOD, mongodbImage, serverNeeds, serverReport } from './servers.ts';
import { toolchainReport, toolchainSteps } from './toolchain.ts';

/** A base image with the lab's agent, its Playwright, a browser and what the host needs. It holds none of the app. */
export interface Image {
  /** Its digest. */
  id: string;
  env: Record<string, string>;
  versions: Record<string, string>;
}

const DEFAULT_NODE = 22;
/** The lab's agent runs on the image's Node. */
const OLDEST_NODE = 18;
const LIMIT_MS = 1_800_000;
const BASE_IMAGE_REMEDY = 'Set BUGWALK_IMAGE to an image with Node that it has';
const MONGODB_IMAGE_REMEDY = `Set BUGWALK_MONGODB_IMAGE to an image with ${MONGOD.inItsImage} that it has`;
const VERSIONS_LABEL = 'bugwalk.found';

export const defaultBase = (major = DEFAULT_NODE): string =>
  process.env.BUGWALK_IMAGE || `node:${major}-bookworm`;

export function baseFor({ image, node }: HostFile): string {
  const fits = (major: number) =>
    !node || (semver.validRange(node) !== null && semver.intersects(node, `${major}.x`));
  const other = node ? lineFor(NODE, node) : undefined;
  return (
    image ?? defaultBase([DEFAULT_NODE, 24, 20, 26].find(fits) ?? (other && Math.max(other, OLDEST_NODE)))
  );
}

export const inspectImage = (
  { docker }: DockerEngine,
  name: string,
): Promise<Docker.ImageInspectInfo | undefined> =>
  withEngineTimeout(docker.getImage(name).inspect()).catch((error: unknown) =>
    engineStatus(error) === 404 ? undefined : engineFault(error),
  );

/** Returns the image, which is built once for each base image and set-up script. */
export async function provideImage(
  job: RunningJob,
  engine: DockerEngine,
  base: string,
  file?: HostFile,
): Promise<Image> {
  const from = (await inspectImage(engine, base)) ?? (await pull(job, engine, base, BASE_IMAGE_REMEDY));
  const script = setUpScript(file);
  const name = imageName(keyOf(from.Id, script, await labArchiveKey()));
  const PATH =
    from.Config.Env?.find((line) => line.startsWith('PATH='))?.slice(5) ?? '/usr/local/bin:/usr/bin:/bin';

  const made = await withLease([imageLease(job.store, engine, name)], job.signal, async () => {
    const kept = await inspectImage(engine, name);
    if (kept) return kept;
    job.note(`Making an image from ${base}. This happens once.`);
    const options = {
      image: from.Id,
      user: 'root',
      env: { PATH },
      network: true,
      limits: { ...DEFAULT_LIMITS, memoryMb: 2048 },
    } as const;
    const container = await Container.open(job.store, engine, { ...options, archive: labArchive() });
    try {
      if (file?.services?.includes('mongodb')) await copyMongod(job, engine, container);
      const onStdout = (chunk: Buffer) =>
        chunk
          .toString()
          .match(/(?<=^step: ).*/gm)
          ?.forEach((step) => job.note(`  ${step}`));
      const { code, output } = await runCommand(container, script, {
        env: await registryEnvironment(),
        onStdout,
        limitMs: LIMIT_MS,
        signal: job.signal,
      });
      if (code !== 0)
        throw new MachineError(
          `An image cannot be made from ${base}. Give one that has what is missing as \`image\` in the host file.${lastLines(output)}`,
        );
      await container.commit(name, {
        [VERSIONS_LABEL]: String(await container.get('../bugwalk/found', 10_000)),
      });
    } finally {
      await container.destroy();
    }
    return inspectImage(engine, name);
  });

  const { browser_path, server_path, node_dir, ...versions } = parseImageReport(
    made?.Config.Labels[VERSIONS_LABEL] ?? '',
  );
  const env = {
    PATH: server_path ? `${PATH}:${server_path}` : PATH,
    BUGWALK_NODE: 'node',
    BUGWALK_PLAYWRIGHT: `${LAB}/node_modules/@playwright/test`,
    ...toolchainVariables(versions),
    ...(node_dir && { npm_config_nodedir: node_dir }),
    ...(browser_path && { BUGWALK_BROWSER: browser_path }),
  };
  return { id: made?.Id ?? name, env, versions };
}

/** Copies `mongod` from MongoDB's image, unless the base image already has it. */
async function copyMongod(job: RunningJob, engine: DockerEngine, container: Container): Promise<void> {
  const { code } = await runCommand(container, 'command -v mongod', {
    limitMs: LIMIT_MS,
    signal: job.signal,
  });
  if (code === 0) return;
  const name = mongodbImage();
  const { Id } = (await inspectImage(engine, name)) ?? (await pull(job, engine, name, MONGODB_IMAGE_REMEDY));
  await container.copyFrom(engine, Id, MONGOD.inItsImage, posix.dirname(MONGOD.copied));
}

async function pull(
  job: RunningJob,
  engine: DockerEngine,
  base: string,
  remedy: string,
): Promise<Docker.ImageInspectInfo> {
  job.note(`Pulling ${base}`);
  try {
    const stream = await engine.docker.pull(/:[^/]+$/.test(base) ? base : `${base}:latest`, {
      abortSignal: job.signal,
    });
    await new Promise((resolve, reject) => {
      const onProgress = ({ status, id, error }: { status?: string; id?: string; error?: string }) => {
        if (error) reject(new Error(error));
        if (status === 'Pull complete') job.note(`  layer ${id}`);
      };
      engine.docker.modem.followProgress(
        stream,
        (error) => (error ? reject(error) : resolve(undefined)),
        onProgress,
      );
    });
    return await engine.docker.getImage(base).inspect();
  } catch (error) {
    job.signal.throwIfAborted();
    throw new MachineError(
      `The engine has no image ${base} and cannot pull it (${messageOf(error).trim()}). ` +
        `${remedy}, or use --sandbox local for code that you trust.`,
    );
  }
}

/**
 * Returns the script that builds an image. It installs only what the base lacks, so a complete base needs no network.
 */
export function setUpScript(file?: HostFile): string {
  const users = Object.entries(USERS).filter(([, uid]) => uid);

  return `set -e
exec 3>&1 1>&2
browser() { command -v chromium-headless-shell || command -v chromium || true; }
number() { "$@" --version 2>/dev/null | grep -oE '[0-9]+([.][0-9]+)+' | head -n 1; }
need=
[ -n "$(browser)" ] || need="$need chromium-headless-shell"
${file ? serverNeeds(file) : ''}
${file && needsPython(file) ? 'python3 -c "import ensurepip" || need="$need python3-venv"' : ''}
if [ -n "$need" ]; then
  echo "step: installing$need" >&3
  apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $need
  rm -rf /var/lib/apt/lists/*
fi
${file ? toolchainSteps(file) : ''}
${users.map(([name, uid]) => `echo 'bugwalk-${name}:x:${uid}:${uid}::${ROOT}/home:/bin/sh' >>/etc/passwd`).join('\n')}
{
  echo "node=$(number node)"
  echo "browser_path=$(browser)"
  echo "browser=Chromium $(number "$(browser)")"
  ${file ? toolchainReport(file) : ''}
  ${file ? serverReport(file) : ''}
} >${LAB}/found
cd /
rm -rf ${ROOT}/* /tmp/*
chmod 1777 ${ROOT}`;
}

/** The lease that a process must hold while it builds an image. */
export const imageLease = ({ dir }: { dir: string }, engine: DockerEngine, image: string): Leasable =>
  acrossWorkspaces(dir, `image ${engine.id} ${image}`);
