import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { InputError, messageOf, type Tree } from '../../core/index.ts';
import type { Adjustments } from './adjustments.ts';
import { depthOf, fileText, isTest, NON_APP_FOLDER, OUTPUT_FOLDER, pathsIn } from './files.ts';

const text = z.string().optional().catch(undefined);
const list = z.array(z.string());
const anyRecord = z.record(z.string(), z.unknown()).catch({});
const texts = anyRecord.transform((record) =>
  Object.fromEntries(
    Object.entries(record).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  ),
);

/** What detection reads of package.json. A field of the wrong type counts as absent. */
const Manifest = z.object({
  name: text,
  main: text,
  type: text,
  packageManager: text,
  bin: z
    .union([z.string().transform((path) => [path]), texts.transform((bins) => Object.values(bins))])
    .catch([]),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  engines: texts,
  volta: texts,
  prisma: texts,
  pnpm: anyRecord,
  jest: anyRecord,
  mocha: anyRecord,
  workspaces: z.union([list, z.object({ packages: list }).transform(({ packages }) => packages)]).catch([]),
});

export interface Package extends z.infer<typeof Manifest> {
  dir: string;
  /** Whether the root's install covers this package. */
  member: boolean;
}

export interface Project {
  tree: Tree;
  /** The root package first, then the others, the likeliest to be the app first. */
  packages: Package[];
  notes: string[];
  adjustments: Adjustments;
}

export function readProject(tree: Tree, adjustments: Adjustments = {}): Project {
  const top = tree.has('package.json') ? [readPackage(tree, '.', true)] : [];
  const globs = [...(top[0]?.workspaces ?? []), ...list.catch([]).parse(pnpmWorkspace(tree).packages)]
    .map((glob) => glob.replace(/\/$/, ''))
    .filter(Boolean);
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => glob.slice(1));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore },
  );
  const others = pathsIn(tree, '.')
    .filter((path) => path.endsWith('/package.json') && !OUTPUT_FOLDER.test(path))
    .filter((path) => !NON_APP_FOLDER.test(path) && !isTest(posix.dirname(path)))
    .map((path) => posix.dirname(path))
    .filter((dir) => isMember(dir) || depthOf(dir) <= 2)
    .sort((a, b) => appRank(a) - appRank(b));
  const packages = [...top, ...others.map((dir) => readPackage(tree, dir, isMember(dir)))];
  return { tree, packages, notes: [], adjustments };
}

const appRank = (dir: string): number =>
  /mock|stub|fake/.test(dir)
    ? 3
    : /(server|api|backend)$/.test(dir)
      ? 0
      : /(web|app|site)$/.test(dir)
        ? 1
        : 2;

function readPackage(tree: Tree, dir: string, member: boolean): Package {
  const path = posix.join(dir, 'package.json');
  try {
    return { ...Manifest.parse(anyRecord.parse(JSON.parse(fileText(tree, path)))), dir, member };
  } catch (error) {
    throw new InputError(`${path} is not valid JSON: ${messageOf(error)}. Correct it and add the app again.`);
  }
}

export function pnpmWorkspace(tree: Tree): Record<string, unknown> {
  try {
    return anyRecord.parse(parseDocument(fileText(tree, 'pnpm-workspace.yaml')).toJS());
  } catch (error) {
    throw new InputError(
      `pnpm-workspace.yaml cannot be read: ${messageOf(error)}. Correct it and try again.`,
    );
  }
}

export const packageAt = (project: Project, dir: string): Package | undefined =>
  project.packages.find((each) => each.dir === dir);

export const dependenciesOf = (pkg: Package): string[] =>
  Object.keys({ ...pkg.dependencies, ...pkg.devDependencies, ...pkg.optionalDependencies });

export const scriptOf = (pkg: Package | undefined, name: string): string | undefined =>
  pkg && Object.hasOwn(pkg.scripts, name) ? pkg.scripts[name] : undefined;

/** Sorts packages so that each comes after its dependencies. */
export function inBuildOrder(packages: Package[]): Package[] {
  const visited = new Set<Package>();
  const visit = (pkg: Package): Package[] => {
    if (visited.has(pkg)) return [];
    visited.add(pkg);
    return [...packages.filter(({ name = '' }) => dependenciesOf(pkg).includes(name)).flatMap(visit), pkg];
  };
  return packages.flatMap(visit);
}
