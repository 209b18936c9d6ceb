import { readdirSync, readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { openLab } from '../../src/lab/api/lab.ts';
import { runJob } from '../../src/lab/core/job/job.ts';
import { treeOf, type Tree } from '../../src/lab/core/tree/tree.ts';
import { sha256 } from '../../src/lab/core/util/hash.ts';
import { openBench, type Bench } from '../../src/lab/engine/copy/bench.ts';
import { chooseSandbox } from '../../src/lab/engine/sandbox/backends.ts';
import { findEngine } from '../../src/lab/engine/sandbox/docker/engine.ts';
import { whyNetworkIsShared } from '../../src/lab/engine/sandbox/local/namespace.ts';
import { runCommand } from '../../src/lab/engine/sandbox/run.ts';
import type { Backend, Sandbox } from '../../src/lab/engine/sandbox/sandbox.ts';
import { hostOf } from '../../src/lab/source/host/host.ts';
import { lacking } from './cli.ts';
import { hostFile } from './fixtures.ts';

export const engine = await findEngine();
export const noEngine = () => lacking('a Docker engine in DOCKER_HOST', engine);

const isShared = await whyNetworkIsShared();
export const noNamespaces = () => lacking('network namespaces', !isShared);

/** `shared` is a local sandbox on a system that has no network namespaces. */
export const KINDS = ['local', 'shared', 'docker'] as const;
export type Kind = (typeof KINDS)[number];

export const containersOf = (home: string) =>
  engine!.docker.listContainers({
    all: true,
    filters: { label: [`bugwalk.workspace=${sha256(home).slice(0, 16)}`] },
  });

export const withBackend = (
  kind: Kind,
  home: string,
  work: (backend: Backend) => Promise<void>,
  changes = {},
) =>
  withBench(kind, home, { tree: treeOf({ 'src/app.js': '' }), ...changes }, ({ backend }) => work(backend));

/** Runs `work` on a bench for a host of these files, in this process. */
export async function withBench(
  kind: Kind,
  home: string,
  { tree, ...changes }: { tree: Tree; [key: string]: unknown },
  work: (bench: Bench) => Promise<void>,
) {
  const lab = await openLab(home);
  const host = hostOf(tree, Buffer.from(hostFile(changes)), 'bugwalk.yaml');
  const choice = await chooseSandbox(kind === 'docker' ? kind : 'local', { trusted: true });
  vi.stubEnv('BUGWALK_NETWORK', kind === 'shared' ? kind : '');
  await runJob(lab, { kind: 'baseline', subject: 'test' }, {}, async (job) => {
    await work(await openBench(job, host, choice));
    return {};
  }).finally(() => {
    vi.unstubAllEnvs();
    return lab.close();
  });
}

export async function sh(sandbox: Sandbox, command: string, options = {}) {
  const { code, output } = await runCommand(sandbox, command, {
    limitMs: 120_000,
    signal: new AbortController().signal,
    ...options,
  });
  return { code, output, text: output.toString().trim() };
}

/** The processes of this machine, containers' too, whose command line or environment holds the word. */
export const processesWith = (word: string) =>
  readdirSync('/proc').filter((pid) =>
    ['cmdline', 'environ'].some((file) => {
      try {
        return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/${file}`).includes(word);
      } catch {
        return false;
      }
    }),
  );
