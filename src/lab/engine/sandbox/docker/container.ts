import { PassThrough, type Duplex, type Readable } from 'node:stream';
import type Docker from 'dockerode';
import {
  forgetLeftover,
  MachineFailure,
  messageOf,
  randomId,
  recordLeftover,
  sha256,
  type Store,
} from '../../../core/index.ts';
import type { BoxOptions } from '../box.ts';
import { lastLines, Output } from '../output.ts';
import { TIMED_OUT, within } from '../run.ts';
import type { AppSandbox, ExceededLimits, KeepOptions, ResetOptions } from '../sandbox.ts';
import { AgentConnection } from './connection.ts';
import { engineStatus, type DockerEngine } from './engine.ts';
import { DEFAULT_LIMITS, dockerResources, watchDisk, type ContainerLimits } from './limits.ts';
import { endedFromWithin } from './loss.ts';

export const ROOT = '/workspace';
/** Where an image has the agent and the lab's Playwright. */
export const LAB = '/bugwalk';
/** The program that serves the lab's calls inside a container, by its path in the package and in `LAB`. */
export const SANDBOX_AGENT = 'dist/lab/engine/sandbox/docker/agent.js';
export const TMP = '/tmp/own';

export const USERS = {
  root: 0,
  app: 10001,
  checks: 10002,
  postgres: 10003,
  mysql: 10004,
  mongodb: 10005,
  redis: 10006,
  smtp: 10007,
};

const ENGINE_TIMEOUT_MS = 120_000;
/** For calls that move a whole install. */
const COPY_TIMEOUT_MS = 1_800_000;

/** Engines before 26 switch IPv6 off in a container, and with it ::1. */
const WITH_IPV6 = { 'net.ipv6.conf.lo.disable_ipv6': '0' };
/** The engines whose kernel lacks that setting, and which therefore refuse a container that asks for it. */
const enginesWithoutIpv6 = new WeakSet<DockerEngine>();

export const imageName = (key: string): string => `bugwalk:${key.slice(0, 32)}`;

/** The label on a workspace's containers, and on the images committed from them. */
export const WORKSPACE_LABEL = 'bugwalk.workspace';
export const workspaceLabel = ({ dir }: Pick<Store, 'dir'>): string => sha256(dir).slice(0, 16);

export interface ContainerOptions {
  image: string;
  user: keyof typeof USERS;
  env: Record<string, string>;
  network?: boolean;
  /** Joins this container's network namespace, and shares nothing else with it. */
  beside?: Container;
  limits?: ContainerLimits;
  /** A tar to unpack at `/` before it starts. */
  archive?: Readable;
}

export class Container extends AgentConnection implements AppSandbox {
  private readonly ended = new AbortController();
  private wroteTooMuch = false;

  private constructor(
    private readonly store: Store,
    private readonly engine: DockerEngine,
    private readonly handle: Docker.Container,
    private readonly name: string,
    /** The container whose network namespace it is in. */
    private readonly networkOwner: string,
    private readonly stream: Duplex,
    /** Opens another container of its image. */
    private readonly openSameImage: () => Promise<Container>,
  ) {
    const stdout = new PassThrough();
    const stderr = new Output();
    super(ROOT, stream, stdout, () => lastLines(stderr.bytes()));
    (handle.modem as Docker['modem']).demuxStream(stream, stdout, new PassThrough().on('data', stderr.add));
    for (const event of ['end', 'close', 'error']) stream.on(event, () => stdout.end());
    stream.on('close', () => this.ended.abort());
  }

  static async open(store: Store, engine: DockerEngine, options: ContainerOptions): Promise<Container> {
    const { image, user, env, beside, limits = DEFAULT_LIMITS } = options;
    const asksForIpv6 = !beside && !options.network && !options.archive && !enginesWithoutIpv6.has(engine);
    const name = `bugwalk-${randomId()}`;
    const box: BoxOptions = { root: ROOT, tmp: TMP, id: name, env };
    await recordLeftover(store, { id: name, sandbox: 'docker', place: JSON.stringify(engine.address) });
    let stream: Duplex | undefined;
    try {
      const handle = await engine.docker.createContainer({
        abortSignal: AbortSignal.timeout(ENGINE_TIMEOUT_MS),
        name,
        Image: image,
        User: `${USERS[user]}:${USERS[user]}`,
        Entrypoint: ['node', `${LAB}/${SANDBOX_AGENT}`],
        Cmd: [JSON.stringify(box)],
        WorkingDir: '/',
        Labels: { bugwalk: user, [WORKSPACE_LABEL]: workspaceLabel(store) },
        Healthcheck: { Test: ['NONE'] },
        // The agent ignores SIGTERM, and an engine that is quitting should not wait for it.
        StopSignal: 'SIGKILL',
        OpenStdin: true,
        StdinOnce: true,
        AttachStdin: true,
        HostConfig: {
          AutoRemove: true,
          Init: true,
          NetworkMode: beside ? `container:${beside.networkOwner}` : options.network ? 'default' : 'none',
          Sysctls: asksForIpv6 ? WITH_IPV6 : {},
          // Only image builds run as root, and their package manager needs the usual capabilities.
          CapDrop: user === 'root' ? [] : ['ALL'],
          SecurityOpt: ['no-new-privileges'],
          ...dockerResources(limits, engine),
          ShmSize: 256 * 2 ** 20,
          LogConfig: { Type: 'none', Config: {} },
        },
      });
      if (options.archive)
        await withEngineTimeout(handle.putArchive(options.archive, { path: '/' }), COPY_TIMEOUT_MS);
      stream = await withEngineTimeout(attach(engine.docker, handle.id));
      const openSameImage = () => Container.open(store, engine, { image, user, env, limits });
      const container = new Container(
        store,
        engine,
        handle,
        name,
        beside?.networkOwner ?? name,
        stream,
        openSameImage,
      );
      await withEngineTimeout(Promise.all([handle.start(), container.ready]));
      container.limitDisk(limits);
      return container;
    } catch (error) {
      stream?.destroy();
      await removeContainer(store, engine.docker.getContainer(name), name).catch(() => undefined);
      if (asksForIpv6 && /disable_ipv6/.test(messageOf(error))) {
        enginesWithoutIpv6.add(engine);
        return Container.open(store, engine, options);
      }
      throw new MachineFailure(`A container of ${image} does not start. ${messageOf(error)}`);
    }
  }

  /** Kills the container's processes when it reaches its disk limit, and removes the container if it keeps writing. */
  private limitDisk(limits: ContainerLimits): void {
    const onOver = () => {
      this.wroteTooMuch = true;
      this.call({ op: 'halt' }).catch(() => undefined);
    };
    const onRunaway = () => {
      this.markLost('it went on writing past its limit on disk (`limits.disk_mb`)');
      this.handle.remove({ force: true, v: true }).catch(() => undefined);
    };
    void watchDisk(this.handle, limits, { onOver, onRunaway }, this.ended.signal);
  }

  protected override async isLostFromWithin(): Promise<boolean> {
    return this.wroteTooMuch || endedFromWithin(this.engine.docker, this.handle.id);
  }

  override async exceededLimits(): Promise<ExceededLimits> {
    return { ...(await super.exceededLimits()), written: this.wroteTooMuch };
  }

  async keep(layer: string, options: KeepOptions = {}): Promise<void> {
    await this.stripForLayer(options);
    await this.commit(imageName(layer));
  }

  /** Copies a file from another image into a folder of this container. */
  async copyFrom(engine: DockerEngine, image: string, path: string, folder: string): Promise<void> {
    const name = `bugwalk-${randomId()}`;
    await recordLeftover(this.store, { id: name, sandbox: 'docker', place: JSON.stringify(engine.address) });
    const Labels = { bugwalk: 'source', [WORKSPACE_LABEL]: workspaceLabel(this.store) };
    try {
      // This container is only read from, and never started.
      const source = await withEngineTimeout(
        engine.docker.createContainer({ name, Image: image, Cmd: [path], Labels }),
      );
      const archive = await withEngineTimeout(source.getArchive({ path }));
      await withEngineTimeout(this.handle.putArchive(archive, { path: folder }), COPY_TIMEOUT_MS);
    } catch (error) {
      engineFault(error);
    } finally {
      await removeContainer(this.store, engine.docker.getContainer(name), name);
    }
  }

  async commit(image: string, labels: Record<string, string> = {}): Promise<void> {
    const [repo, tag] = image.split(':');
    const request = { _query: { container: this.handle.id, repo, tag }, _body: { Labels: labels } };
    await withEngineTimeout(this.handle.commit(request), COPY_TIMEOUT_MS).catch(engineFault);
  }

  reset(options?: ResetOptions): Promise<void> {
    return this.resetWith(async (paths) => {
      const pristine = await this.openSameImage();
      return Promise.all(paths.map((path) => pristine.get(path, Number.MAX_SAFE_INTEGER))).finally(() =>
        pristine.destroy(),
      );
    }, options);
  }

  destroy(): Promise<void> {
    return this.destroyOnce(async (lost) => {
      this.ended.abort();
      // Find the cause first, because the engine would log the removal as its own kill.
      await lost?.isFromWithin();
      await removeContainer(this.store, this.handle, this.name)
        .catch((error: unknown) => lost ?? engineFault(error))
        .finally(() => this.stream.destroy());
    });
  }
}

export async function withEngineTimeout<T>(call: Promise<T>, ms = ENGINE_TIMEOUT_MS): Promise<T> {
  const result = await within(call, ms, new AbortController().signal);
  if (result === TIMED_OUT) throw new Error(`it gave no answer within ${ms / 1000} s`);
  return result;
}

export function engineFault(error: unknown): never {
  throw new MachineFailure(`The Docker engine failed: ${messageOf(error)}`);
}

/** dockerode's own `attach` sends its options as a body too, and the engine passes that on as input. */
function attach({ modem }: Docker, id: string): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?stream=1&stdin=1&stdout=1&stderr=1`,
    method: 'POST',
    isStream: true,
    hijack: true,
    openStdin: true,
    // With no body at all, the client never sends the request.
    file: Buffer.alloc(0),
    statusCodes: { 101: true, 200: true },
  };
  return new Promise((resolve, reject) =>
    modem.dial(request, (error, stream) => (error ? reject(error) : resolve(stream as Duplex))),
  );
}

/** Removes a container and waits until it is gone, even if the engine had already begun removing it. */
export async function removeContainer(store: Store, handle: Docker.Container, name: string): Promise<void> {
  try {
    await withEngineTimeout(handle.remove({ force: true, v: true }));
  } catch (error) {
    if (engineStatus(error) === 409)
      await withEngineTimeout(handle.wait({ condition: 'removed' })).catch(() => undefined);
    else if (engineStatus(error) !== 404) throw error;
  }
  await forgetLeftover(store, name);
}
