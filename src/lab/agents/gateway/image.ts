// Builds an image that has a command-line agent installed, for a host's copies to start from.
import { createReadStream } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { pack, type Header } from 'tar-stream';
import { keyOf, MachineError, withLease, type RunningJob } from '../../core/index.ts';
import {
  baseFor,
  Container,
  imageLease,
  imageName,
  inspectImage,
  lastLines,
  openBackend,
  provideImage,
  registryEnvironment,
  runCommand,
  type Bench,
  type DockerEngine,
  type Image,
  type SandboxChoice,
} from '../../engine/index.ts';
import { AGENT_DIR, type CommandLineAgent } from './agents.ts';

const INSTALL_MS = 1_800_000;

/** Returns a bench whose copies have the agent installed. No verdict may rest on such a copy. */
export async function benchWithAgent<Given extends Bench>(
  bench: Given,
  sandbox: SandboxChoice,
  agent: CommandLineAgent,
): Promise<Given> {
  const { job, host } = bench;
  const { engine } = sandbox;
  if (!engine) throw new Error('An agent may run only in a container.');
  if (!agent.install && !agent.from) return bench;
  const base = await provideImage(job, engine, baseFor(host.file), host.file);
  const image = await agentImage(job, engine, base, agent);
  return { ...bench, backend: await openBackend(sandbox, job, { ...host.file, image }) };
}

async function agentImage(
  job: RunningJob,
  engine: DockerEngine,
  base: Image,
  agent: CommandLineAgent,
): Promise<string> {
  const files = agent.from ? await listTarHeaders(agent.from) : [];
  const name = imageName(keyOf('agent', base.id, agent.install, agent.env, files));
  await withLease([imageLease(job.store, engine, name)], job.signal, async () => {
    if (await inspectImage(engine, name)) return;
    job.note(`Making an image with ${agent.name}. This happens once.`);
    const container = await Container.open(job.store, engine, {
      ...{ image: base.id, user: 'root', env: base.env },
      network: !!agent.install,
      archive: agent.from ? packFolder(agent.from, files) : undefined,
    });
    try {
      const env = { ...(await registryEnvironment()), HOME: '/tmp/own', ...agent.env };
      const script = `set -e\nmkdir -p ${AGENT_DIR}\ncd ${AGENT_DIR}\n${agent.install ?? ''}`;
      const { code, output } = await runCommand(container, script, {
        env,
        limitMs: INSTALL_MS,
        signal: job.signal,
      });
      if (code !== 0)
        throw new MachineError(`The install of the agent ${agent.name} failed.${lastLines(output)}`);
      await container.commit(name);
    } finally {
      await container.destroy();
    }
  });
  return name;
}

type TarHeader = Partial<Header> & { name: string };

/**
 * Keeps symbolic links, which a Python environment needs. Files are readable by all, since the agent runs as the
 * app's user.
 */
async function listTarHeaders(root: string, folder = ''): Promise<TarHeader[]> {
  const headers: TarHeader[] = [];
  for (const entry of (await readdir(join(root, folder))).sort()) {
    const name = `${folder}/${entry}`;
    const info = await lstat(join(root, name));
    const { size, mtime, mode } = info;
    if (info.isDirectory())
      headers.push({ name, type: 'directory', mode: 0o755 }, ...(await listTarHeaders(root, name)));
    else if (info.isSymbolicLink())
      headers.push({ name, type: 'symlink', linkname: await readlink(join(root, name)) });
    else if (info.isFile())
      headers.push({ name, type: 'file', size, mtime, mode: mode & 0o100 ? 0o755 : 0o644 });
  }
  return headers;
}

function packFolder(root: string, files: TarHeader[]): Readable {
  const tar = pack();
  void (async () => {
    for (const file of files) {
      const header = { ...file, name: AGENT_DIR + file.name };
      if (file.type === 'file') await pipeline(createReadStream(join(root, file.name)), tar.entry(header));
      else tar.entry(header);
    }
    tar.finalize();
  })().catch((error: Error) => tar.destroy(error));
  return Readable.from(tar, { objectMode: false });
}
