// Puts a chosen Python, uv and Poetry on a copy's PATH.
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import semver from 'semver';
import { MachineError, messageOf } from '../util/errors.ts';
import { randomId, shellWord } from '../util/files.ts';
import { keyOf } from '../util/hash.ts';
import { findOrInstall, runForOutput, toolsIn, type InstalledTool, type ToolOptions } from './store.ts';

/** Poetry has no setting that replaces PyPI with a mirror, and this plugin adds one. */
export const PYTHON_PACKAGES = { uv: ['uv'], poetry: ['poetry', 'poetry-plugin-pypi-mirror'] };

const programPath = ({ folder, name }: InstalledTool) => join(folder, name);

/** Installs a tool from PyPI, in a separate virtual environment for each Python. */
export function providePythonTool(
  toolsDir: string,
  name: keyof typeof PYTHON_PACKAGES,
  python: InstalledTool,
  options: ToolOptions,
): Promise<InstalledTool> {
  const stored = `${name}-${keyOf(programPath(python), python.version).slice(0, 8)}`;
  const find = () => toolsIn(toolsDir, `${stored}-`, 'bin', name)[0];
  return findOrInstall(toolsDir, stored, find, async (folder) => {
    const settings = { signal: options.signal, cwd: homedir() };
    options.note(`Getting ${name} with pip. This happens once.`);
    try {
      await runForOutput(programPath(python), ['-m', 'venv', folder], settings);
      const install = ['-m', 'pip', 'install', '--quiet', '--no-input', '--no-user', '--retries=1'];
      await runForOutput(join(folder, 'bin/python'), [...install, ...PYTHON_PACKAGES[name]], settings);
      const output = await runForOutput(join(folder, 'bin', name), ['--version'], settings);
      return semver.coerce(output)?.version ?? '0.0.0';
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
 * Returns a folder with launchers for `python`, `python3` and the tools, and nothing else. Putting their own folders on
 * PATH would also expose programs such as /usr/bin/node or a tool's private Python. The launchers are scripts, because
 * a Python started through a symlink may not find its standard library.
 */
export async function pythonLaunchers(
  toolsDir: string,
  python: InstalledTool,
  tools: InstalledTool[],
): Promise<string> {
  const programs = [
    ['python', programPath(python)],
    ['python3', programPath(python)],
    ...tools.map((tool) => [tool.name, programPath(tool)] as const),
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
