import { existsSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { z } from 'zod';
import { sha256 } from '../../../core/index.ts';

export const HOW_TO_GET_AN_ENGINE =
  'Start Docker Desktop, Docker Engine, Colima or Podman, or set DOCKER_HOST.';

export interface Address {
  /** In the format of DOCKER_HOST. */
  host: string;
  /** The folder of ca.pem, cert.pem and key.pem, for an engine behind TLS. */
  certificates?: string;
}

export interface DockerEngine {
  docker: Docker;
  address: Address;
  id: string;
  version: string;
  /** In Node's format, such as `linux-x64`. */
  platform: string;
  cores: number;
  memoryBytes: number;
  /** A rootless engine may lack the CPU cgroup, and then refuses a CPU limit. */
  canLimitCpu: boolean;
}

const INFO_TIMEOUT_MS = 10_000;

const Info = z.object({
  ID: z.string().default(''),
  ServerVersion: z.string(),
  OSType: z.literal('linux'),
  Architecture: z.string(),
  NCPU: z.number(),
  MemTotal: z.number(),
  CpuCfsQuota: z.boolean().default(false),
});
const Config = z.object({ currentContext: z.string() });
const Context = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

/**
 * Lists the addresses at which to look for an engine, best first. If DOCKER_HOST or DOCKER_CONTEXT is set, only that
 * one is listed.
 */
export function engineAddresses(env = process.env, home = homedir()): Address[] {
  const configDir = env.DOCKER_CONFIG || join(home, '.docker');
  if (env.DOCKER_HOST) {
    const certificates = env.DOCKER_CERT_PATH || (env.DOCKER_TLS_VERIFY ? configDir : undefined);
    return [{ host: env.DOCKER_HOST, certificates }];
  }
  const context = contextAddress(
    configDir,
    env.DOCKER_CONTEXT || readJson(Config, join(configDir, 'config.json'))?.currentContext,
  );
  if (env.DOCKER_CONTEXT && env.DOCKER_CONTEXT !== 'default') return context;
  if (process.platform === 'win32') return [...context, { host: 'npipe:////./pipe/docker_engine' }];

  const runtime = env.XDG_RUNTIME_DIR;
  const sockets = [
    join(home, '.docker/run/docker.sock'),
    join(home, '.docker/desktop/docker.sock'),
    join(env.COLIMA_HOME || join(home, '.colima'), 'default/docker.sock'),
    join(home, '.config/colima/default/docker.sock'),
    ...(runtime ? [join(runtime, 'docker.sock'), join(runtime, 'podman/podman.sock')] : []),
    join(home, '.local/share/containers/podman/machine/podman.sock'),
    join(tmpdir(), 'podman/podman-machine-default-api.sock'),
    '/var/run/docker.sock',
    '/run/podman/podman.sock',
  ];
  return [
    ...context,
    ...sockets.filter((path) => existsSync(path)).map((path) => ({ host: `unix://${path}` })),
  ];
}

function contextAddress(configDir: string, name = 'default'): Address[] {
  const context = readJson(Context, join(configDir, 'contexts', 'meta', sha256(name), 'meta.json'));
  const tls = join(configDir, 'contexts', 'tls', sha256(name), 'docker');
  return context
    ? [{ host: context.Endpoints.docker.Host, certificates: existsSync(tls) ? tls : undefined }]
    : [];
}

function readJson<T>(schema: z.ZodType<T>, path: string): T | undefined {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return undefined;
  }
}

/** Returns the first engine that responds and runs Linux containers. */
export async function findEngine(addresses = engineAddresses()): Promise<DockerEngine | undefined> {
  for (const address of addresses) {
    const engine = await engineAt(address).catch(() => undefined);
    if (engine) return engine;
  }
  return undefined;
}

async function engineAt(address: Address): Promise<DockerEngine> {
  const { default: Client } = await import('dockerode');
  const docker = new Client(clientOptions(address));
  const reply: unknown = await new Promise((resolve, reject) => {
    const request = {
      path: '/info',
      method: 'GET',
      statusCodes: { 200: true },
      abortSignal: AbortSignal.timeout(INFO_TIMEOUT_MS),
    };
    docker.modem.dial(request, (error, info) => (error ? reject(error) : resolve(info)));
  });
  const info = Info.parse(reply);
  const arch = { x86_64: 'x64', amd64: 'x64', aarch64: 'arm64' }[info.Architecture] ?? info.Architecture;
  return {
    docker,
    address,
    id: info.ID,
    version: info.ServerVersion,
    platform: `linux-${arch}`,
    cores: info.NCPU,
    memoryBytes: info.MemTotal,
    canLimitCpu: info.CpuCfsQuota,
  };
}

/** Every field is given, because the client fills in what is missing from the environment. */
function clientOptions({ host, certificates }: Address): Docker.DockerOptions {
  const socketPath = /^(?:unix|npipe):\/\/(.+)$/.exec(host)?.[1];
  if (socketPath) return { socketPath, host: undefined, protocol: 'http' };
  const url = new URL(host.includes('://') ? host : `tcp://${host}`);
  const endpoint = { socketPath: undefined, host: url.hostname };
  if (url.protocol === 'ssh:') {
    return {
      ...endpoint,
      protocol: 'ssh',
      port: url.port || 22,
      username: url.username,
      sshOptions: { agent: process.env.SSH_AUTH_SOCK },
    };
  }
  if (!certificates)
    return { ...endpoint, protocol: url.protocol === 'https:' ? 'https' : 'http', port: url.port || 2375 };
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) =>
    readFileSync(join(certificates, `${name}.pem`)),
  );
  return { ...endpoint, protocol: 'https', port: url.port || 2376, ca, cert, key };
}

/** The HTTP status of an error from the engine. */
export const engineStatus = (error: unknown): number | undefined =>
  z.object({ statusCode: z.number() }).safeParse(error).data?.statusCode;
