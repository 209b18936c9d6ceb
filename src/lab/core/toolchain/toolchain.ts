import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import type { HostFile } from '../../../contract/host.ts';
import { provideManager, requiredManagers } from './manager.ts';
import { nodeRuntime } from './node.ts';
import { providePythonTool, pythonLaunchers } from './python-tools.ts';
import { pythonRuntime } from './python.ts';
import { provideRuntime } from './runtime.ts';
import type { InstalledTool, ToolOptions } from './store.ts';
import { needsPython, requiredPythonTools } from './variables.ts';

export interface Toolchain {
  /** Folders to put first on PATH. Empty when PATH already leads to the right programs. */
  path: string[];
  /** `node`, and those of `pnpm`, `yarn`, `python`, `uv` and `poetry` that the host uses. */
  versions: Record<string, string>;
}

/** Finds or installs the runtimes and package managers that a host needs, for copies that run as local processes. */
export async function provideToolchain(
  toolsDir: string,
  file: HostFile,
  options: ToolOptions,
): Promise<Toolchain> {
  const node = await provideRuntime(toolsDir, nodeRuntime, file.node ?? '*', options);
  const tools = [node];
  // Managers come first, because Node's folder may hold corepack shims of the same names.
  for (const wanted of requiredManagers(file))
    tools.unshift(await provideManager(toolsDir, wanted, node, options));
  // Moving a folder such as /usr/bin to the front would hide the user's Python, so PATH changes only if it must.
  const path = tools.every(isFirstOnPath) ? [] : [...new Set(tools.map((tool) => tool.folder))];
  if (!needsPython(file)) return { path, versions: versionsByName(tools) };

  const python = await provideRuntime(toolsDir, pythonRuntime, file.python ?? '3', options);
  const pythonTools = [];
  for (const name of requiredPythonTools(file))
    pythonTools.push(await providePythonTool(toolsDir, name, python, options));
  return {
    path: [await pythonLaunchers(toolsDir, python, pythonTools), ...path],
    versions: { ...versionsByName(tools), python: python.version, ...versionsByName(pythonTools) },
  };
}

const versionsByName = (tools: InstalledTool[]) =>
  Object.fromEntries(tools.map((tool) => [tool.name, tool.version]));

function isFirstOnPath({ name, folder }: InstalledTool): boolean {
  const first = which.sync(name, { nothrow: true });
  const chosen = which.sync(join(folder, name), { nothrow: true });
  return first !== null && chosen !== null && realpathSync(first) === realpathSync(chosen);
}
