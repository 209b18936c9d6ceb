import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';
import { condaForge, officialNode } from './download.ts';
import type { Runtime } from './runtime.ts';
import { runForOutput, toolsIn, type InstalledTool } from './store.ts';
import { NODE } from './versions.ts';

export const nodeRuntime: Runtime = {
  ...NODE,
  program: 'node',
  async find(fits, stored, signal) {
    const running = { name: 'node', version: process.versions.node, folder: dirname(process.execPath) };
    // Folder names give the version at no cost, whereas each program on PATH must be run to find it.
    const listed = () => stored.find(fits) ?? managedNodes().find(fits);
    const onPath = async () => (await nodesOnPath(signal)).find(fits);
    if (process.versions.electron) return (await onPath()) ?? listed();
    return fits(running) ? running : (listed() ?? (await onPath()));
  },
  sources: () => [...condaForge(NODE, 'nodejs'), officialNode],
  remedy: (line) =>
    `Install Node ${line} (on PATH, or with nvm, fnm, Volta, asdf or mise), or point NODEJS_ORG_MIRROR at a mirror.`,
};

/** Lists the Nodes that nvm, fnm, Volta, asdf and mise have installed. */
function managedNodes(): InstalledTool[] {
  const { env } = process;
  const home = homedir();
  const data = env.XDG_DATA_HOME || join(home, '.local/share');
  const fnm = env.FNM_DIR
    ? [env.FNM_DIR]
    : [join(data, 'fnm'), join(home, '.fnm'), join(home, 'Library/Application Support/fnm')];
  const others = [
    join(env.NVM_DIR || join(home, '.nvm'), 'versions/node'),
    join(env.VOLTA_HOME || join(home, '.volta'), 'tools/image/node'),
    join(env.ASDF_DATA_DIR || join(home, '.asdf'), 'installs/nodejs'),
    join(env.MISE_DATA_DIR || join(data, 'mise'), 'installs/node'),
  ];
  return [
    ...others.flatMap((parent) => toolsIn(parent, '', 'bin', 'node')),
    ...fnm.flatMap((root) => toolsIn(join(root, 'node-versions'), '', 'installation/bin', 'node')),
  ];
}

const nodeByProgram = new Map<string, InstalledTool>();

/**
 * Lists the Nodes on PATH by their real locations, because a version manager's shim works only with the user's HOME.
 */
async function nodesOnPath(signal: AbortSignal): Promise<InstalledTool[]> {
  const programs = which.sync('node', { all: true, nothrow: true }) ?? [];
  for (const program of programs.filter((program) => !nodeByProgram.has(program))) {
    const args = ['-p', 'process.versions.node + "\\n" + process.execPath'];
    const answer = await runForOutput(program, args, { signal, timeout: 30_000 }).catch(() => '');
    signal.throwIfAborted();
    const [version, path] = answer.split(/\r?\n/);
    if (version && path) nodeByProgram.set(program, { name: 'node', version, folder: dirname(path) });
  }
  return programs.flatMap((program) => nodeByProgram.get(program) ?? []);
}
