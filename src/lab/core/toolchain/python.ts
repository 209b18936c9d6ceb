import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import semver from 'semver';
import which from 'which';
import { listFolderSync } from '../util/list-folder.ts';
import { condaForge } from './download.ts';
import type { Runtime } from './runtime.ts';
import { runForOutput, toolsIn, type InstalledTool } from './store.ts';
import { PYTHON } from './versions.ts';

const PROGRAM = 'python3';
/** Includes names such as python3.12, which Debian and Homebrew install beside a different python3. */
const NAMES = [PROGRAM, ...Array.from({ length: 14 }, (_, index) => `python3.${20 - index}`)];
const DESCRIBE_SCRIPT = `import sys, importlib.util
print("%d.%d.%d" % sys.version_info[:3], sys.executable, bool(importlib.util.find_spec("ensurepip")), sep="\\n")`;

export const pythonRuntime: Runtime = {
  ...PYTHON,
  program: PROGRAM,
  async find(fits, stored, signal) {
    const [first] = await pythonsOnPath([PROGRAM], signal);
    if (first?.makesVenvs && fits(first)) return first;
    const listed = [...stored, ...managedPythons()].find(fits);
    if (listed) return listed;
    // Debian's Python cannot create virtual environments without the package python3-venv, so such a Python comes last.
    const others = (await pythonsOnPath(NAMES, signal)).filter(fits);
    return others.find(({ makesVenvs }) => makesVenvs) ?? others[0];
  },
  sources: () => condaForge(PYTHON, 'python'),
  remedy: (line) =>
    `Install Python ${line} (on PATH, or with uv, pyenv, asdf or mise), or install micromamba, which can fetch it.`,
};

/**
 * Lists the Pythons that pyenv, asdf, mise and uv have installed. The oldest line comes first, because more pinned
 * packages have wheels for it.
 */
function managedPythons(): InstalledTool[] {
  const { env } = process;
  const home = homedir();
  const data = env.XDG_DATA_HOME || join(home, '.local/share');
  const parents = [
    join(env.PYENV_ROOT || join(home, '.pyenv'), 'versions'),
    join(env.ASDF_DATA_DIR || join(home, '.asdf'), 'installs/python'),
    join(env.MISE_DATA_DIR || join(data, 'mise'), 'installs/python'),
  ];
  const uv = env.UV_PYTHON_INSTALL_DIR || join(data, 'uv/python');
  const ofUv = listFolderSync(uv).flatMap((entry) => {
    const version = /^cpython-(3\.\d+\.\d+)-/.exec(entry)?.[1];
    const folder = join(uv, entry, 'bin');
    return version && existsSync(join(folder, PROGRAM)) ? [{ name: PROGRAM, version, folder }] : [];
  });
  return [...parents.flatMap((parent) => toolsIn(parent, '', 'bin', PROGRAM)), ...ofUv].sort(
    (a, b) => semver.minor(a.version) - semver.minor(b.version) || semver.rcompare(a.version, b.version),
  );
}

type PythonOnPath = InstalledTool & { makesVenvs: boolean };
const pythonByProgram = new Map<string, PythonOnPath[]>();

/**
 * Lists the Pythons on PATH by their real locations, because a shim picks its Python from the working folder and the
 * user's HOME.
 */
async function pythonsOnPath(names: string[], signal: AbortSignal): Promise<PythonOnPath[]> {
  const programs = names.flatMap((name) => which.sync(name, { all: true, nothrow: true }) ?? []);
  for (const program of programs.filter((program) => !pythonByProgram.has(program))) {
    const options = { signal, cwd: homedir(), timeout: 30_000 };
    const answer = await runForOutput(program, ['-I', '-c', DESCRIBE_SCRIPT], options).catch(() => '');
    signal.throwIfAborted();
    const [version, path, venvs] = answer.split(/\r?\n/);
    const tool = version && path && { name: basename(path), version, folder: dirname(path) };
    pythonByProgram.set(program, tool ? [{ ...tool, makesVenvs: venvs === 'True' }] : []);
  }
  return programs.flatMap((program) => pythonByProgram.get(program) ?? []);
}
