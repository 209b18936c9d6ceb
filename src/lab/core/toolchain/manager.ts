import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import semver from 'semver';
import which from 'which';
import { z } from 'zod';
import type { HostFile } from '../../../contract/host.ts';
import { InputError, MachineError, messageOf } from '../util/errors.ts';
import { findOrInstall, runForOutput, toolsIn, type InstalledTool, type ToolOptions } from './store.ts';
import { namesProgram } from './variables.ts';

interface ManagerRequest {
  name: 'pnpm' | 'yarn';
  range: string;
}

const BIN = 'node_modules/.bin';
const Manifest = z.object({
  name: z.enum(['pnpm', '@pnpm/exe', 'yarn', '@yarnpkg/cli-dist']),
  version: z.string(),
  engines: z.object({ node: z.string().optional() }).optional(),
});

/** Returns the package managers that a host file declares, or uses in a command. */
export function requiredManagers(file: HostFile): ManagerRequest[] {
  const [declared, version] = file.package_manager?.split(/[@+]/) ?? [];
  return (['pnpm', 'yarn'] as const)
    .filter((name) => name === declared || namesProgram(file, name))
    .map((name) => ({ name, range: versionRange(name, name === declared ? version : undefined) }));
}

/**
 * Keeps an exact version, because any other pnpm would try to download the one that package.json names, and any other
 * modern Yarn may rewrite the lock file. Any Yarn 1 will do.
 */
function versionRange(name: ManagerRequest['name'], version: string | undefined): string {
  if (version === undefined) return name === 'yarn' ? '1' : '*';
  if (!semver.validRange(version)) {
    throw new InputError(`The host file's package_manager has no valid version. Write one like ${name}@4.`);
  }
  return name === 'yarn' && parseInt(version) === 1 ? '1' : version;
}

/** Returns the major version to try if an exact Yarn release was never published to npm's registry. */
export const fallbackManager = ({ name, range }: ManagerRequest): ManagerRequest | undefined =>
  name === 'yarn' && range.includes('.') ? { name, range: String(parseInt(range)) } : undefined;

export async function provideManager(
  toolsDir: string,
  wanted: ManagerRequest,
  node: InstalledTool,
  options: ToolOptions,
): Promise<InstalledTool> {
  const { name, range } = wanted;
  const usable = (folder: string): InstalledTool[] => {
    const manifest = owningPackage(join(folder, name));
    const fits = manifest && semver.satisfies(manifest.version, range);
    return fits && semver.satisfies(node.version, manifest.engines?.node ?? '*')
      ? [{ name, version: manifest.version, folder }]
      : [];
  };
  const onPath = (which.sync(name, { all: true, nothrow: true }) ?? [])
    .map((program) => dirname(program))
    .filter((folder) => !holdsOtherNode(folder, node))
    .flatMap(usable);
  const stored = () => toolsIn(toolsDir, `${name}-`, BIN, name).flatMap(({ folder }) => usable(folder))[0];
  try {
    return (
      onPath[0] ??
      (await findOrInstall(toolsDir, name, stored, (folder) => install(folder, wanted, node, options)))
    );
  } catch (error) {
    const fallback = error instanceof MachineError && fallbackManager(wanted);
    if (!fallback) throw error;
    return provideManager(toolsDir, fallback, node, options);
  }
}

/**
 * Reads the manifest of the official package that a program belongs to. A shim has none, which rules it out: shims need
 * the user's HOME or a network.
 */
function owningPackage(program: string): z.infer<typeof Manifest> | undefined {
  try {
    const folder = dirname(realpathSync(program));
    const file = [folder, dirname(folder)].map((dir) => join(dir, 'package.json')).find(existsSync);
    return file ? Manifest.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
  } catch {
    return undefined;
  }
}

function holdsOtherNode(folder: string, node: InstalledTool): boolean {
  const beside = join(folder, 'node');
  return existsSync(beside) && realpathSync(beside) !== realpathSync(join(node.folder, 'node'));
}

/** Returns the npm package spec for a package manager. */
export const managerPackageSpec = ({ name, range }: ManagerRequest): string =>
  `${name === 'yarn' && range !== '1' ? '@yarnpkg/cli-dist' : name}@${range}`;

/** npm runs on the chosen Node, so that it picks a version whose `engines` allows that Node. */
async function install(folder: string, wanted: ManagerRequest, node: InstalledTool, options: ToolOptions) {
  const { signal } = options;
  const spec = managerPackageSpec(wanted);
  const env = { ...process.env, PATH: [node.folder, process.env.PATH].join(delimiter) };
  options.note(`Getting ${spec} with npm. This happens once.`);
  try {
    const flags = ['--global=false', '--engine-strict', '--no-audit', '--no-fund', '--loglevel=error'];
    await runForOutput('npm', ['install', '--prefix', folder, ...flags, spec], { cwd: folder, env, signal });
    return await runForOutput(join(folder, BIN, wanted.name), ['--version'], { cwd: folder, env, signal });
  } catch (error) {
    signal.throwIfAborted();
    throw new MachineError(
      `This host needs ${spec} on Node ${node.version}, and npm could not install it. Run ` +
        `"npm install --global ${spec}", or change package_manager or node in the host file.\n${messageOf(error)}`,
    );
  }
}
