// Reads a Python project's requirements.
import { parse } from 'smol-toml';
import { z } from 'zod';
import { InputError, messageOf, type Tree } from '../../../core/index.ts';
import { iniLines } from '../evidence/tasks.ts';
import { captures, fileText, joinPath, pathsIn, unique } from '../files.ts';
import { shellQuoted } from '../shell.ts';

const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|test)[-_]requirements|requirements\/(base|common|dev|development|local|tests?|testing))\.txt$/;
const MAIN_REQUIREMENTS = /^requirements(\/base|\/common)?\.txt$/;
const PRODUCTION_REQUIREMENTS = /^requirements[/_.-]prod(uction)?\.txt$/;
const TEST_GROUP = /^(dev|tests?|testing)$/;
const PROJECT_ITSELF = /^(-e\s*|--editable[ =])?(file:)?\.\/?(\[.*\])?$/;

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
    .object({
      name: z.string().catch(''),
      'requires-python': z.string().catch(''),
      dependencies: lines,
      'optional-dependencies': groups,
    })
    .optional()
    .catch(undefined),
  'dependency-groups': groups,
  tool: z.object({ poetry: Poetry.optional() }).optional().catch(undefined),
});
const Pipfile = z.object({ packages: table, 'dev-packages': table });

function readToml<T>(tree: Tree, path: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(parse(fileText(tree, path)));
  } catch (error) {
    throw new InputError(`${path} is not valid TOML. Correct it and add the app again.\n${messageOf(error)}`);
  }
}

export const pyProject = (tree: Tree, dir: string): z.infer<typeof PyProject> =>
  readToml(tree, joinPath(dir, 'pyproject.toml'), PyProject);

/** The names of the groups or extras that tests need. */
export const testGroups = (record: object = {}): string[] =>
  Object.keys(record).filter((name) => TEST_GROUP.test(name));

/** pip's arguments. They never name the project itself: a copy of it in .venv would hide every patch. */
export function readRequirements(tree: Tree, dir: string): { args: string[]; lines: string[] } {
  const named = (pattern: RegExp) => pathsIn(tree, dir).filter((path) => pattern.test(path));
  const files = [
    ...(named(MAIN_REQUIREMENTS).length > 0 ? [] : named(PRODUCTION_REQUIREMENTS)),
    ...named(REQUIREMENTS),
  ];
  const linesOf = (path: string) => requirementLines(tree, joinPath(dir, path));
  const listed = files.flatMap(linesOf);
  const namesItself = listed.some((line) => PROJECT_ITSELF.test(line));
  const hasMain = files.some(
    (path) =>
      (MAIN_REQUIREMENTS.test(path) || PRODUCTION_REQUIREMENTS.test(path)) && linesOf(path).length > 0,
  );
  const declared = hasMain && !namesItself ? [] : declaredIn(tree, dir);
  const fromFiles = namesItself
    ? listed.filter((line) => !PROJECT_ITSELF.test(line)).flatMap(pipArguments)
    : files
        .filter((path) => linesOf(path).length > 0)
        .map((path) => `-r ${shellQuoted(joinPath(dir, path))}`);
  const forTox = iniLines(fileText(tree, joinPath(dir, 'tox.ini')), 'testenv', 'deps').filter(
    (line) =>
      /^\w[^:{]*$/.test(line) &&
      ![...listed, ...declared].map(requirementName).includes(requirementName(line)),
  );
  return {
    args: unique([...fromFiles, ...[...declared, ...forTox].map(shellQuoted)]),
    lines: [...listed, ...declared, ...forTox].filter((line) => !PROJECT_ITSELF.test(line)),
  };
}

/** The lines of a requirements file, with those of the files that it includes. */
function requirementLines(tree: Tree, path: string, including: string[] = []): string[] {
  if (including.includes(path)) return [];
  return fileText(tree, path)
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*|\\$/, '').trim())
    .filter(Boolean)
    .flatMap((line) => {
      const included = /^(?:-r\s*|--requirement[ =])(\S+)$/.exec(line)?.[1];
      return included ? requirementLines(tree, joinPath(path, '..', included), [...including, path]) : line;
    });
}

/** Converts a line of a requirements file to arguments for pip, whose command line takes no hashes. */
export const pipArguments = (line: string): string[] =>
  line.startsWith('--hash')
    ? []
    : [line.startsWith('-') ? line.split(/\s+/).map(shellQuoted).join(' ') : shellQuoted(line)];

export const requirementName = (requirement: string): string =>
  (/^[\w.-]*/.exec(requirement)?.[0] ?? '').toLowerCase().replaceAll('_', '-');

function declaredIn(tree: Tree, dir: string): string[] {
  const file = pyProject(tree, dir);
  const forTests = <T>(record: Record<string, T> = {}) =>
    Object.entries(record).flatMap(([name, group]) => (TEST_GROUP.test(name) ? [group] : []));
  const poetry = file.tool?.poetry;
  const tables = [
    poetry?.dependencies,
    poetry?.['dev-dependencies'],
    ...forTests(poetry?.group).map((group) => group.dependencies),
    ...Object.values(readToml(tree, joinPath(dir, 'Pipfile'), Pipfile)),
  ];
  const inSetup = /install_requires\s*=\s*\[((?:[^[\]]|\[[^\]]*\])*)\]/.exec(
    fileText(tree, joinPath(dir, 'setup.py')),
  );
  return [
    ...(file.project?.dependencies ?? []),
    ...forTests(file.project?.['optional-dependencies']).flat(),
    ...forTests(file['dependency-groups']).flat(),
    ...tables.flatMap((each) => Object.entries(each ?? {})).map(([name, value]) => fromPoetry(name, value)),
    ...iniLines(fileText(tree, joinPath(dir, 'setup.cfg')), 'options', 'install_requires'),
    ...captures(inSetup?.[1] ?? '', /['"]([^'"\n]+)['"]\s*(?:,|$)/g),
  ].filter((line) => !['python', requirementName(file.project?.name ?? '')].includes(requirementName(line)));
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
