import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import type { HostFile } from '../../contract/host.ts';
import { managersOf, provideManager } from './toolchain-manager.ts';
import { provideNode } from './toolchain-node.ts';
import type { Tool, ToolOptions } from './toolchain-store.ts';

export interface Toolchain {
  /** Folders to put first on PATH. Empty when PATH already leads to the right programs. */
  path: string[];
  /** `node`, and `pnpm` or `yarn` when the host uses one. */
  versions: Record<string, string>;
}

/** Finds or gets the Node and the package manager that a host needs, for copies that run as local processes. */
export async function provideToolchain(
  toolsDir: string,
  file: HostFile,
  options: ToolOptions,
): Promise<Toolchain> {
  const node = await provideNode(toolsDir, file.node, options);
  const tools = [node];
  // Managers come first, because Node's folder may hold corepack shims of the same names.
  for (const wanted of managersOf(file)) tools.unshift(await provideManager(toolsDir, wanted, node, options));
  // Moving a folder such as /usr/bin to the front would hide the user's Python, so PATH changes only if it must.
  const path = tools.every(isFirstOnPath) ? [] : [...new Set(tools.map((tool) => tool.folder))];
  return { path, versions: Object.fromEntries(tools.map((tool) => [tool.name, tool.version])) };
}

function isFirstOnPath({ name, folder }: Tool): boolean {
  const first = which.sync(name, { nothrow: true });
  const chosen = which.sync(join(folder, name), { nothrow: true });
  return first !== null && chosen !== null && realpathSync(first) === realpathSync(chosen);
}
