import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import semver from 'semver';
import which from 'which';
import { InputError } from '../base/errors.ts';
import { installNode } from './toolchain-download.ts';
import { findOrInstall, outputOf, toolsIn, type Tool, type ToolOptions } from './toolchain-store.ts';

export async function provideNode(
  toolsDir: string,
  wanted: string | undefined,
  options: ToolOptions,
): Promise<Tool> {
  const range = wanted ?? '*';
  if (!semver.validRange(range)) {
    throw new InputError(
      `The host file's node, "${range}", is not a version. Write one like 22 or ">=22.12".`,
    );
  }
  const fits = (tool: Tool) => semver.satisfies(tool.version, range);
  const running = { name: 'node', version: process.versions.node, folder: dirname(process.execPath) };
  if (!process.versions.electron && (!wanted || fits(running))) return running;

  const stored = () => toolsIn(toolsDir, 'node-', 'bin', 'node').find(fits);
  // Folder names give versions for free, while asking a program on PATH costs a process.
  const listed = () => stored() ?? managedNodes().find(fits);
  const onPath = async () => (await nodesOnPath(options.signal)).find(fits);
  const installed = process.versions.electron
    ? ((await onPath()) ?? listed())
    : (listed() ?? (await onPath()));
  return (
    installed ?? findOrInstall(toolsDir, 'node', stored, (folder) => installNode(folder, range, options))
  );
}

/** What nvm, fnm, Volta, asdf and mise have installed. */
function managedNodes(): Tool[] {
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

const answers = new Map<string, Tool>();

/** Each is asked where it really lives, because a version manager's shim needs the user's HOME. */
async function nodesOnPath(signal: AbortSignal): Promise<Tool[]> {
  const programs = which.sync('node', { all: true, nothrow: true }) ?? [];
  for (const program of programs.filter((program) => !answers.has(program))) {
    const args = ['-p', 'process.versions.node + "\\n" + process.execPath'];
    const answer = await outputOf(program, args, { signal, timeout: 30_000 }).catch(() => '');
    signal.throwIfAborted();
    const [version, path] = answer.split(/\r?\n/);
    if (version && path) answers.set(program, { name: 'node', version, folder: dirname(path) });
  }
  return programs.flatMap((program) => answers.get(program) ?? []);
}
