import type { HostFile } from '../../../../contract/host.ts';
import { joinPath } from '../files.ts';
import type { Project } from '../packages.ts';
import { shellQuoted } from '../shell.ts';
import { pipArguments, pyProject, testGroups } from './requirements.ts';

const VENV = 'python3 -m venv .venv';
const PIP = '.venv/bin/python -m pip install';

/**
 * The command that installs the requirements of the project in `dir`, and `extraPackages`, into .venv at the root. The
 * project itself is never installed.
 */
export function pythonInstall(
  { tree, adjustments }: Project,
  dir: string,
  requirements: { args: string[]; lines: string[] },
  extraPackages: string[],
): { install: string; tools?: HostFile['python_tools'] } {
  const file = pyProject(tree, dir);
  const flags = (flag: string, record?: object) =>
    testGroups(record)
      .map((name) => ` ${flag} ${name}`)
      .join('');
  const extras = file.project?.['optional-dependencies'];
  const thenInstallExtras = (add: string) =>
    extraPackages.length > 0 ? ` && ${add} ${extraPackages.join(' ')}` : '';
  const isLocked = !adjustments.install?.includes('unlocked');

  // psycopg2 compiles against PostgreSQL's headers. Its wheel has another name.
  if (adjustments.install?.includes('binary-psycopg2')) {
    const lines = requirements.lines.map((line) => line.replace(/^psycopg2(?![\w-]).*/i, 'psycopg2-binary'));
    return { install: `${VENV} && ${PIP} ${[...lines.flatMap(pipArguments), ...extraPackages].join(' ')}` };
  }
  if (isLocked && file.project && [dir, '.'].some((each) => tree.has(joinPath(each, 'uv.lock')))) {
    const project = dir === '.' ? '' : `UV_PROJECT_ENVIRONMENT="$PWD/.venv" `;
    const sync = `${project}uv sync --frozen --no-install-workspace${dir === '.' ? '' : ` --project ${shellQuoted(dir)}`}`;
    const groups = flags('--group', file['dependency-groups']);
    return {
      install: `${sync}${groups}${flags('--extra', extras)}${thenInstallExtras('uv pip install')}`,
      tools: ['uv'],
    };
  }
  if (isLocked && tree.has(joinPath(dir, 'poetry.lock'))) {
    const poetry = `VIRTUAL_ENV="$PWD/.venv" poetry install --no-root${dir === '.' ? '' : ` -C ${shellQuoted(dir)}`}`;
    const groups = flags('--with', file.tool?.poetry?.group);
    return {
      install: `${VENV} && ${poetry}${groups}${flags('--extras', extras)}${thenInstallExtras(PIP)}`,
      tools: ['poetry'],
    };
  }
  return { install: `${VENV} && ${PIP} ${[...requirements.args, ...extraPackages].join(' ')}` };
}
