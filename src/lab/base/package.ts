import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../..', import.meta.url));

/** A path inside the installed package. */
export const packagePath = (...parts: string[]): string => join(root, ...parts);

export const versionAt = (folder: string): string =>
  (JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string }).version;

export const VERSION = versionAt(root);

/** The folder of a package as Node would find it from the package in `from`. */
export function dependencyPath(name: string, from = root): string | undefined {
  // The slash tells a package such as punycode from Node's own module of that name.
  const folder = (createRequire(join(from, 'package.json')).resolve.paths(`${name}/`) ?? [])
    .map((modules) => join(modules, name))
    .find((candidate) => existsSync(join(candidate, 'package.json')));
  return folder && realpathSync(folder);
}

export const playwrightCli = (): string => createRequire(import.meta.url).resolve('@playwright/test/cli');

/** A compiled file of src/runner: code that runs inside sandboxes. */
export const runnerFile = (name: string): Buffer => readFileSync(packagePath('dist', 'runner', name));
