// Procfile, Makefile and tox.ini.
import { posix } from 'node:path';
import type { Tree } from '../../../core/index.ts';
import { captures, depthOf, fileText, joinPath, NON_APP_FOLDER, pathsIn } from '../files.ts';
import type { PartialEvidence, SeenCommand, Variables } from './types.ts';
import { variables } from './yaml.ts';

const START_TARGETS = ['run', 'start', 'serve', 'server', 'dev'];
const OTHER_TARGETS = ['test', 'tests', 'migrate', 'db', 'seed'];

const commandsOf = (origin: string, scripts: string[], env: Variables = {}): SeenCommand[] =>
  scripts.filter(Boolean).map((script) => ({ origin, dir: posix.dirname(origin), script, env }));

function procfile(tree: Tree, origin: string): PartialEvidence {
  const process = (name: string) =>
    commandsOf(origin, captures(fileText(tree, origin), new RegExp(`^${name}:(.*)`, 'gm')));
  return { commands: [...process('release'), ...process('web')], starts: process('web') };
}

/** The recipe of a target in a folder's Makefile, as a shell script. Lines that need make's own functions are left out. */
export function makeRecipe(tree: Tree, dir: string, target: string): string {
  const file = fileText(tree, joinPath(dir, 'Makefile')).replace(/\\\n/g, ' ');
  const defined = new Map(
    [...file.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const rule = [...file.matchAll(/^([\w.-]+) *:(?!=).*\n((?:\t.*\n?)*)/gm)].find(
    ([, name]) => name === target,
  );
  return (rule?.[2] ?? '')
    .replace(/\$[({](\w+)[)}]/g, (whole, name: string) => defined.get(name) ?? whole)
    .split('\n')
    .filter((line) => !/\$[({@<]/.test(line))
    .map((line) => line.replace(/^\t[@-]*/, '').replaceAll('$$', '$'))
    .join('\n')
    .trim();
}

function makefile(tree: Tree, origin: string): PartialEvidence {
  const recipes = (targets: string[]) =>
    commandsOf(
      origin,
      targets.map((target) => makeRecipe(tree, posix.dirname(origin), target)),
    );
  return { commands: recipes(OTHER_TARGETS), starts: recipes(START_TARGETS) };
}

/** The lines of a key in one section of an INI file, as tox and setuptools write lists. */
export function iniLines(text: string, section: string, key: string): string[] {
  const body = text.split(/^(?=\[)/m).find((part) => part.startsWith(`[${section}]`)) ?? '';
  const value = new RegExp(`^${key}[ \\t]*=(.*(?:\\n[ \\t].*)*)`, 'm').exec(body)?.[1] ?? '';
  return value
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
}

function tox(tree: Tree, origin: string): PartialEvidence {
  const lines = (key: string) => iniLines(fileText(tree, origin), 'testenv', key);
  // Braces are tox's own substitutions.
  const settings = lines('set_?env').filter((line) => !line.includes('{'));
  const scripts = lines('commands').map((line) => line.replace(/\{posargs:?([^}]*)\}/g, '$1'));
  return {
    commands: commandsOf(
      origin,
      scripts,
      variables.parse(settings.map((line) => line.replace(/\s*=\s*/, '='))),
    ),
  };
}

const READERS = { Procfile: procfile, Makefile: makefile, 'tox.ini': tox };

export const taskEvidence = (tree: Tree): PartialEvidence[] =>
  Object.entries(READERS).flatMap(([name, read]) =>
    pathsIn(tree, '.')
      .filter((path) => posix.basename(path) === name && depthOf(path) <= 2 && !NON_APP_FOLDER.test(path))
      .map((path) => read(tree, path)),
  );
