// The parts of a host's install that may make files from its source, as commands that need no network.
import { posix } from 'node:path';
import type { Command } from 'unbash';
import { commandWords, shellWord, simpleCommands } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { appPackages } from './manifests.ts';

/** Matches a `commandLine` that starts with these words, whatever folder its program is in. */
const step = (words: string) => new RegExp(`^(?:\\S*/)?(?:${words})(?!\\S)`);
const MANAGER = '(?:(?:corepack|npx) (?:-\\S+ )*)?(npm|pnpm|yarn|bun)(?:@\\S+)?';
const OPTIONS = '(?: -\\S+(?: (?!-)\\S+)??)*';
/** Yarn installs when it is given no command. */
const NODE_INSTALL = step(`${MANAGER}${OPTIONS}(?: (?:ci|install|i|add)|(?<=yarn.*)$)`);
const OTHER_INSTALL = step(
  [
    'pip3?|virtualenv|corepack|curl|wget|git|apt-get',
    'python[\\d.]* -m (?:pip|venv|ensurepip)',
    '(?:uv|poetry|pipenv|pdm) (?!run)\\w+',
    '(?:npm|pnpm|yarn) (?:rebuild|config)',
    '(?:npx |(?:pnpm|yarn) (?:exec |dlx )?)?(?:playwright|cypress) install',
  ].join('|'),
);
const NO_WORK = /^(true|cd|export|source|\.|set)$/;
const HOOKS = ['preinstall', 'install', 'postinstall', 'prepare'];

/** A simple command's words, joined so that only a space separates two of them. */
const commandLine = (command: Command) =>
  commandWords(command)
    .map((word) => word.replace(/\s/g, '_'))
    .join(' ');

const downloads = (line: string) => NODE_INSTALL.test(line) || OTHER_INSTALL.test(line);

/** The script of `sh -c` or `bash -c`, and the word that holds it. */
function nestedScript(command: Command): { script: string; pos: number; end: number } | undefined {
  const [program = '', ...args] = commandWords(command);
  const index = args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) + 1;
  const word = command.args[index];
  if (!/(^|\/)(ba|da|z)?sh$/.test(program) || !index || !word) return undefined;
  return { script: args[index] ?? '', pos: word.pos, end: word.end };
}

/** The `commandLine` of each simple command, with those of nested scripts. */
const commandLines = (script: string): string[] =>
  simpleCommands(script).flatMap((command) => [
    commandLine(command),
    ...commandLines(nestedScript(command)?.script ?? ''),
  ]);

/** A script with `true` in place of the commands that download, and with `mkdir` and `ln` made safe to run twice. */
function repeatable(script: string): string {
  let [result, copiedTo] = ['', 0];
  for (const command of simpleCommands(script)) {
    const nested = nestedScript(command);
    const replaced = nested && commandLines(nested.script).some(downloads) ? nested : undefined;
    if (command.pos < copiedTo || !(replaced || downloads(commandLine(command)))) continue;
    const { pos, end } = replaced ?? command;
    result += script.slice(copiedTo, pos) + (replaced ? shellWord(repeatable(replaced.script)) : 'true');
    copiedTo = end;
  }
  return (result + script.slice(copiedTo))
    .replace(/\bmkdir (?!-p)/g, 'mkdir -p ')
    .replace(/\bln -s /g, 'ln -sfn ');
}

export interface Generators {
  /** The install command's own steps and the app's install hooks, less what `build` does anyway. */
  own?: string;
  /** Runs the dependencies' install hooks. Absent if the install ran none, or if `build` does the work of one of the app's hooks. */
  ofDependencies?: string;
}

/** `wasRead` is asked of each package.json, and `changed` are the files that the install read and a tree changes. */
export function findGenerators(
  { file, tree }: Pick<Host, 'file' | 'tree'>,
  wasRead: (path: string) => boolean,
  changed: string[],
): Generators {
  const { install = '', build = '' } = file;
  const ignores = /^\s*(ignore-scripts\s*=\s*true|enableScripts:\s*false)/m;
  const manager = ['.npmrc', '.yarnrc.yml'].some((name) => ignores.test(String(tree.get(name)?.bytes)))
    ? undefined
    : commandLines(install)
        .filter((line) => !/--ignore-scripts|skip-build/.test(line))
        .map((line) => NODE_INSTALL.exec(line)?.[1])
        .find(Boolean);
  const manifests = appPackages(tree).filter(
    ({ dir }) => manager && wasRead(posix.join(dir, 'package.json')),
  );
  const within = (dir: string, command: string) => `(cd ${shellWord(`./${dir}`)} && ${command})`;

  const all = manifests.flatMap(({ dir, scripts }) =>
    HOOKS.flatMap((name) => {
      const script = scripts[name];
      return script && !script.includes('only-allow')
        ? { dir, name, script, isBuilt: build.includes(script) }
        : [];
    }),
  );
  const hooks = all
    .filter(({ isBuilt }) => !isBuilt)
    .map(({ dir, name, script }) =>
      within(
        dir,
        repeatable(script) === script
          ? `${manager} run ${name}`
          : `export PATH="$PWD/node_modules/.bin:$PATH" && (${repeatable(script).trim()}\n)`,
      ),
    );
  // The commonest dependency that generates code. Running every dependency's hooks would also recompile the native ones.
  const generates = [install, build, ...all.map(({ script }) => script)].join().includes('prisma generate');
  const withPrisma = manifests.filter(({ dependencies }) => 'prisma' in dependencies).map(({ dir }) => dir);
  const ownerOf = (path: string) =>
    withPrisma
      .filter((dir) => !posix.relative(dir, path).startsWith('..'))
      .sort((a, b) => b.length - a.length)[0];
  const owners = changed.flatMap((path) =>
    !generates && path.endsWith('.prisma') ? (ownerOf(path) ?? []) : [],
  );
  const clients = [...new Set(owners)].map((dir) => within(dir, 'npx --no prisma generate'));
  const rest = repeatable(install);
  const works = simpleCommands(rest).some(({ name }) => !NO_WORK.test(name?.value ?? ''));
  const own = [...hooks, ...clients, ...(works ? [`(${rest.trim()}\n)`] : [])].join(' && ');
  return {
    ...(own && { own }),
    ...(manager &&
      hooks.length === all.length && { ofDependencies: manager === 'pnpm' ? 'pnpm rebuild' : 'npm rebuild' }),
  };
}
