// Puts a chosen Python, uv and Poetry on a copy's PATH.
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import semver from 'semver';
import { MachineError, messageOf } from '../util/errors.ts';
import { randomId, shellWord } from '../util/files.ts';
import { keyOf } from '../util/hash.ts';
import { findOrInstall, outputOf, toolsIn, type InstalledTool, type ToolOptions } from './store.ts';

/** Poetry has no setting that replaces PyPI with a mirror, and this plugin adds one. */
export const PYTHON_PACKAGES = { uv: ['uv'], poetry: ['poetry', 'poetry-plugin-pypi-mirror'] };

const programOf = ({ folder, name }: InstalledTool) => join(folder, name);

/** Installs a tool from PyPI, in an environment of its own for each Python. */
export function providePythonTool(
  toolsDir: string,
  name: keyof typeof PYTHON_PACKAGES,
  python: InstalledTool,
  options: ToolOptions,
): Promise<InstalledTool> {
  const stored = `${name}-${keyOf(programOf(python), python.version).slice(0, 8)}`;
  const find = () => toolsIn(toolsDir, `${stored}-`, 'bin', name)[0];
  return findOrInstall(toolsDir, stored, find, async (folder) => {
    const settings = { signal: options.signal, cwd: homedir() };
    options.note(`Getting ${name} with pip. This happens once.`);
    try {
      await outputOf(programOf(python), ['-m', 'venv', folder], settings);
      const install = ['-m', 'pip', 'install', '--quiet', '--no-input', '--no-user', '--retries=1'];
      await outputOf(join(folder, 'bin/python'), [...install, ...PYTHON_PACKAGES[name]], settings);
      const said = await outputOf(join(folder, 'bin', name), ['--version'], settings);
      return semver.coerce(said)?.version ?? '0.0.0';
    } catch (error) {
      options.signal.throwIfAborted();
      throw new MachineError(
        `This host needs ${name}, and pip could not install it on Python ${python.version}. ` +
          `Check pip's index, or change python or python_tools in the host file.\n${messageOf(error)}`,
      );
    }
  });
}

/**
 * A folder that holds only `python`, `python3` and the tools. Their own folders would bring along other programs,
 * such as /usr/bin/node or a tool's own Python. These are scripts, as a Python behind a link may not find its library.
 */
export async function pythonLaunchers(
  toolsDir: string,
  python: InstalledTool,
  tools: InstalledTool[],
): Promise<string> {
  const programs = [
    ['python', programOf(python)],
    ['python3', programOf(python)],
    ...tools.map((tool) => [tool.name, programOf(tool)] as const),
  ] as const;
  const folder = resolve(toolsDir, '.launchers', keyOf(programs).slice(0, 16));
  await mkdir(folder, { recursive: true });
  for (const [name, program] of programs.filter(([name]) => !existsSync(join(folder, name)))) {
    const draft = join(folder, `.${randomId()}`);
    await writeFile(draft, `#!/bin/sh\nexec ${shellWord(program)} "$@"\n`, { mode: 0o755 });
    await rename(draft, join(folder, name));
  }
  return folder;
}
