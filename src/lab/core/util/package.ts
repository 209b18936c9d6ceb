import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { readFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This module lies at another depth in the CLI's bundle than in the source. */
function packageAbove(path: string): string {
  const folder = dirname(path);
  return folder === path || existsSync(join(folder, 'package.json')) ? folder : packageAbove(folder);
}

const root = packageAbove(fileURLToPath(import.meta.url));

/** A path inside the installed package. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);

export const versionAt = (folder: string): string =>
  (JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string }).version;

export const VERSION = versionAt(root);

/** The folder of a package as Node would find it from the package in `from`. */
export function dependencyPath(name: string, from = root): string | undefined {
  // The slash distinguishes a package such as punycode from Node's built-in module of that name.
  const folder = (createRequire(join(from, 'package.json')).resolve.paths(`${name}/`) ?? [])
    .map((modules) => join(modules, name))
    .find((candidate) => existsSync(join(candidate, 'package.json')));
  return folder && realpathSync(folder);
}

export const playwrightCli = (): string => createRequire(import.meta.url).resolve('@playwright/test/cli');

/** A compiled file of src/runner: code that runs inside sandboxes. */
export const runnerFile = (name: string): Buffer => readFileSync(packagePath('dist', 'runner', name));

/** A static import, as the build writes it. */
const IMPORT = /^(?:import|export) (?:.* from )?['"](.+)['"];$/gm;

/** The name of the package that an import specifier, or a path below node_modules, starts with. */
export const packageNameIn = (specifier: string): string =>
  /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;

/**
 * Built modules with all that they import statically, by their paths in this package, and the packages that they import.
 * A module that is loaded with `import()` is left out.
 */
export async function builtModules(
  entries: string[],
): Promise<{ files: Map<string, Buffer>; packages: Set<string> }> {
  const files = new Map<string, Buffer>();
  const packages = new Set<string>();
  // A loop over a set also visits the items that are added during the loop.
  const paths = new Set(entries);
  for (const path of paths) {
    const bytes = await readFile(packagePath(path));
    files.set(path, bytes);
    for (const [, specifier = ''] of bytes.toString().matchAll(IMPORT)) {
      if (specifier.startsWith('.')) paths.add(posix.join(posix.dirname(path), specifier));
      else if (!specifier.startsWith('node:')) packages.add(packageNameIn(specifier));
    }
  }
  return { files, packages };
}
