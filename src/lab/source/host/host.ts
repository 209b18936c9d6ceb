import { posix } from 'node:path';
import semver from 'semver';
import { HostFile } from '../../../contract/host.ts';
import {
  decodeText,
  keyOf,
  LIMITS,
  lineFor,
  parseYaml,
  PYTHON,
  timeLimit,
  treeId,
  type Tree,
} from '../../core/index.ts';
import { scopeOf, type Scope } from './scope.ts';

export const HOST_FILE = 'bugwalk.yaml';

/** A far longer glob crashes the process in V8's compiler of regular expressions. */
const MAX_GLOB_LENGTH = 2000;

type Fault = [path: PropertyKey[], message: string];

/** An app at a pinned tree, and how to run it. */
export interface Host {
  /** Changes with the tree and with what the host file says. */
  id: string;
  file: HostFile;
  text: string;
  tree: Tree;
  scope: Scope;
}

/** `label` names the host file in errors. */
export function hostOf(tree: Tree, fileBytes: Buffer, label: string): Host {
  const file = parseYaml(fileBytes, label, hostFileSchema(tree, label));
  return { id: keyOf(treeId(tree), file), file, text: decodeText(fileBytes), tree, scope: scopeOf(file) };
}

/** The host file's schema, with checks against the app's tree. */
const hostFileSchema = (tree: Tree, label: string) =>
  HostFile.superRefine((file, context) => {
    const inTime = timeLimit(
      LIMITS.globSeconds,
      `${label}:1: \`source\` and \`tests\` take too long to match. Look for a glob with many stars or brackets.`,
    );
    for (const [path, message] of inTime(() => [...findFaults(file, [...tree.keys()])]))
      context.addIssue({ code: 'custom', path, message, input: file });
  });

function* findFaults(file: HostFile, paths: string[]): Generator<Fault> {
  function* checkFolder(path: PropertyKey[], dir = '.'): Generator<Fault> {
    const prefix = posix.join(dir, '/');
    if (prefix !== './' && !paths.some((each) => each.startsWith(prefix)))
      yield [path, `is ${dir}, and the app has no such folder. Correct it, with / between its parts`];
  }

  for (const [key, value] of Object.entries(file))
    if (hasNul(value)) yield [[key], 'holds a NUL character, which no command or path can. Remove it'];
  yield* checkFolder(['dir'], file.dir);
  if (file.node && !semver.validRange(file.node))
    yield [['node'], `is "${file.node}", which is not a version. Write one like 22 or ">=22.12"`];
  if (file.python && lineFor(PYTHON, file.python) === undefined)
    yield [
      ['python'],
      `is "${file.python}", which is not a version of Python 3. Write one like 3.12 or ">=3.10 <3.13"`,
    ];
  const names = file.suite.map(({ name }, index) => name ?? `suite ${index + 1}`);
  for (const [index, { dir }] of file.suite.entries()) {
    yield* checkFolder(['suite', index, 'dir'], dir);
    if (names.indexOf(names[index] ?? '') < index)
      yield [['suite', index, 'name'], 'is the name of an earlier suite. Give each its own'];
  }

  const long = (['source', 'tests'] as const).find((key) =>
    file[key]?.some(({ length }) => length > MAX_GLOB_LENGTH),
  );
  if (long) {
    yield [[long], `has a glob of over ${MAX_GLOB_LENGTH} characters. Split it into several`];
    return;
  }
  // Every path is matched now, so that a glob which backtracks is refused here and cannot hang later work.
  const scope = scopeOf(file);
  for (const path of paths) scope.isTest(path);
  if (!paths.filter((path) => scope.isSource(path)).length)
    yield [['source'], 'matches no file of the app but tests. List the folders that hold its code'];
}

const hasNul = (value: unknown): boolean =>
  typeof value === 'string' ? value.includes('\0') : Object.values(value ?? {}).some(hasNul);
