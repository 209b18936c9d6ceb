import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { z } from 'zod';
import { InputError, messageOf } from '../base/errors.ts';
import type { Tree } from '../tree/tree.ts';
import {
  at,
  BESIDE,
  captures,
  codeIn,
  depthOf,
  pathsIn,
  portsIn,
  relative,
  textMatching,
  textOf,
  textOfAll,
  unique,
} from './files.ts';
import type { Project } from './packages.ts';
import { frameworkOf, onLabPort } from './servers.ts';
import { quoted, splitScript, stepOf, type Step } from './shell.ts';
import { procfileOf, type Start } from './start.ts';
import type { FoundSuite } from './suites.ts';

export interface PythonApp {
  dir: string;
  /** The interpreter, from `dir`. */
  python: string;
  install?: string;
  /** Names of what is installed, in lower case. */
  dependencies: string[];
  env: Record<string, string>;
  start?: Start;
  suites: FoundSuite[];
}

const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|test)[-_]requirements|requirements\/(base|common|dev|local|tests?))\.txt$/;
const MARKER = /(^|\/)(requirements\.txt|pyproject\.toml|manage\.py|(app|main|server)\.py)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const TEST_GROUP = /^(dev|tests?|testing)$/;
const ITSELF = /^(-e\s*|--editable[ =])?(file:)?\.\/?(\[.*\])?$/;

const lines = z
  .array(z.unknown())
  .catch([])
  .transform((items) => items.filter((item) => typeof item === 'string'));
const groups = z.record(z.string(), lines).catch({});
const table = z.record(z.string(), z.unknown()).catch({});
const Poetry = z.object({
  dependencies: table,
  'dev-dependencies': table,
  group: z.record(z.string(), z.object({ dependencies: table })).catch({}),
});
const PyProject = z.object({
  project: z
    .object({ name: z.string().catch(''), dependencies: lines, 'optional-dependencies': groups })
    .optional()
    .catch(undefined),
  'dependency-groups': groups,
  tool: z.object({ poetry: Poetry.optional() }).optional().catch(undefined),
});

export function pythonApp(project: Project): PythonApp | undefined {
  const { tree } = project;
  const all = pathsIn(tree, '.').filter((path) => !BESIDE.test(path));
  const marker =
    all.find((path) => MARKER.test(path) && depthOf(path) <= 2) ?? all.find((path) => TEST_FILE.test(path));
  if (!marker || !all.some((path) => path.endsWith('.py'))) return undefined;
  const isPackage = tree.has(at(posix.dirname(marker), '__init__.py')) || /^(src|app)\/\w+\.py$/.test(marker);
  const dir = MARKER.test(marker) && !isPackage ? posix.dirname(marker) : '.';

  const { args, names } = requirementsOf(tree, dir);
  const python = args.length > 0 ? at(relative(dir, '.'), '.venv/bin/python') : 'python3';
  const start = startOf(project, dir, python, names);
  const settings = /DJANGO_SETTINGS_MODULE['"],\s*['"]([\w.]+)/.exec(textOf(tree, at(dir, 'manage.py')))?.[1];
  const suites = suitesOf(tree, dir, python, settings);
  const needed = [
    ...(suites.length > 0 ? ['pytest', ...(settings ? ['pytest-django'] : [])] : []),
    ...(start?.server.words.includes('uvicorn') ? ['uvicorn'] : []),
  ];
  if (args.length === 0 && needed.length > 0) {
    project.notes.push(`The app lists no requirements, so python3 itself must have ${needed.join(' and ')}.`);
  }
  const wanted = [...args, ...needed.filter((name) => !names.includes(name))].join(' ');
  const install =
    args.length > 0 ? `python3 -m venv .venv && .venv/bin/python -m pip install ${wanted}` : undefined;
  const env: PythonApp['env'] = pathsIn(tree, at(dir, 'src')).some((path) => path.endsWith('.py'))
    ? { PYTHONPATH: 'src' }
    : {};
  return { dir, python, install, dependencies: names, env, start, suites };
}

/** pip's arguments. They never name the project itself: a copy of it in .venv would hide every patch. */
function requirementsOf(tree: Tree, dir: string): { args: string[]; names: string[] } {
  const files = pathsIn(tree, dir).filter((path) => REQUIREMENTS.test(path));
  const linesOf = (path: string) =>
    textOf(tree, at(dir, path))
      .split('\n')
      .map((line) => line.replace(/(^|\s)#.*/, '').trim())
      .filter(Boolean);
  const listed = files.flatMap(linesOf);
  const namesItself = listed.some((line) => ITSELF.test(line));
  const hasMain = files.some(
    (path) => /^requirements(\/base|\/common)?\.txt$/.test(path) && linesOf(path).length > 0,
  );
  const declared = hasMain && !namesItself ? [] : declaredIn(tree, dir);
  const fromFiles = namesItself
    ? listed.filter((line) => /^\w/.test(line)).map((line) => quoted(line.replace(/\s*\\$/, '')))
    : files.filter((path) => linesOf(path).length > 0).map((path) => `-r ${quoted(at(dir, path))}`);
  return {
    args: unique([...fromFiles, ...declared.map(quoted)]),
    names: [...listed, ...declared].map(nameOf),
  };
}

const nameOf = (requirement: string): string =>
  (/^[\w.-]*/.exec(requirement)?.[0] ?? '').toLowerCase().replaceAll('_', '-');

function declaredIn(tree: Tree, dir: string): string[] {
  const path = at(dir, 'pyproject.toml');
  let file: z.infer<typeof PyProject>;
  try {
    file = PyProject.parse(parse(textOf(tree, path)));
  } catch (error) {
    throw new InputError(`${path} is not valid TOML. Correct it and add the app again.\n${messageOf(error)}`);
  }
  const forTests = <T>(record: Record<string, T> = {}) =>
    Object.entries(record).flatMap(([name, group]) => (TEST_GROUP.test(name) ? [group] : []));
  const poetry = file.tool?.poetry;
  const tables = [
    poetry?.dependencies,
    poetry?.['dev-dependencies'],
    ...forTests(poetry?.group).map((group) => group.dependencies),
  ];
  return [
    ...(file.project?.dependencies ?? []),
    ...forTests(file.project?.['optional-dependencies']).flat(),
    ...forTests(file['dependency-groups']).flat(),
    ...tables.flatMap((each) => Object.entries(each ?? {})).map(([name, value]) => fromPoetry(name, value)),
  ].filter((line) => !['python', nameOf(file.project?.name ?? '')].includes(nameOf(line)));
}

function fromPoetry(name: string, value: unknown): string {
  const Detail = z.object({ version: z.string().catch(''), extras: lines });
  const { version, extras } = Detail.catch({ version: '', extras: [] }).parse(
    typeof value === 'string' ? { version: value } : value,
  );
  const [, sign, number = '', major = '', minor = '0'] =
    /^([\^~]?)((\d+)(?:\.(\d+))?[\w.]*)$/.exec(version) ?? [];
  const below = sign === '^' && major !== '0' ? `${Number(major) + 1}` : `${major}.${Number(minor) + 1}`;
  const range = sign
    ? `>=${number},<${below}`
    : number
      ? `==${number}`
      : /^[<>=!~]/.test(version)
        ? version
        : '';
  return `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}${range}`;
}

function startOf(project: Project, dir: string, python: string, installed: string[]): Start | undefined {
  const { tree } = project;
  const run = (...words: string[]) => stepOf(dir, [python, ...words]);
  const only = (step: Step, port?: number): Start => {
    const server = onLabPort(step) ?? step;
    return { steps: [server], server, build: [], port, ports: [] };
  };
  if (tree.has(at(dir, 'manage.py')))
    return only(run('manage.py', 'runserver', '--noreload', '"127.0.0.1:$PORT"'));
  const web = splitScript(procfileOf(project, dir), dir)?.at(-1);
  if (web && frameworkOf(web) && installed.includes(web.words[0] ?? '')) return only(run('-m', ...web.words));

  const files = codeIn(tree, dir).filter((path) => path.endsWith('.py'));
  const first = (pattern: RegExp) => {
    const path = files.find((each) => pattern.test(textOf(tree, at(dir, each))));
    const module = path?.replace(/^src\/|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
    return path && { path, target: `${module}:${pattern.exec(textOf(tree, at(dir, path)))?.[1]}` };
  };
  const code = textOfAll(tree, dir, files);
  const made = first(/^(\w+)(?:: *\w+)? *= *(?:\w+\.)?(?:Flask|FastAPI|Starlette|create_app|make_app)\(/m);
  const app = made ?? first(/^def (create_app|make_app)\(/m);
  if (app && /\b(FastAPI|Starlette)\(/.test(code))
    return only(run('-m', 'uvicorn', quoted(app.target), ...(made ? [] : ['--factory'])));
  if (app && /\bFlask\(/.test(code))
    return only(run('-m', 'flask', '--app', quoted(app.target), 'run', '--no-reload'));

  const plain = first(/serve_forever\(|\brun_app\(|\b(?:app|uvicorn|bottle)\.run\(|\.listen\(/);
  if (!plain) return undefined;
  const literal = portsIn(
    textOf(tree, at(dir, plain.path)),
    /(?:\bport\s*=\s*|['"],\s*|listen\()(\d{4,5})\b/gi,
  )[0];
  return only(run(quoted(plain.path)), /['"]PORT['"]/.test(code) ? undefined : literal);
}

function suitesOf(tree: Tree, dir: string, python: string, djangoSettings: string | undefined): FoundSuite[] {
  const tests = pathsIn(tree, dir).filter((path) => TEST_FILE.test(path) && !BESIDE.test(path));
  if (!/def test/.test(textOfAll(tree, dir, tests))) return [];
  const config = textMatching(tree, dir, /^(pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/);
  const options = captures(config, /^addopts\s*=((?:.|\n[ \t])*)/gm).join(' ');
  const lacks = (setting: string) => !config.includes(setting);
  const words = [
    ...[python, '-m', 'pytest', '--junitxml="$REPORT_FILE"'],
    ...(/[\s"'](-x|--exitfirst|--maxfail)\b/.test(options) ? ['--maxfail=0'] : []),
    ...(options.includes('--reruns') ? ['--reruns=0'] : []),
    ...(options.includes('--cov') ? ['--no-cov'] : []),
    ...(djangoSettings && lacks('DJANGO_SETTINGS_MODULE') ? [`--ds=${djangoSettings}`] : []),
    ...(tests.some((path) => /(^|\/)tests\.py$/.test(path)) && lacks('python_files')
      ? ['-o', quoted('python_files=tests.py test_*.py *_test.py')]
      : []),
  ];
  return [
    { name: 'pytest', runner: 'junit', dir, steps: [stepOf(dir, words)], build: [], servers: [], ports: [] },
  ];
}
