// The parts of a host's install that may make files from its source, as commands that need no network.
import { posix } from 'node:path';
import { shellWord } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { manifestsOf } from './manifests.ts';

/** A character of one simple command, and of one of its words. */
const IN_STEP = '[^;&|()\\n]';
const IN_WORD = '[^;&|()\\s]';

const step = (words: string) =>
  new RegExp(
    `(?<=^|[;&|(\\n])\\s*(?:\\w+=${IN_WORD}*\\s+)*(?:${IN_WORD}*/)?(?:${words})(?!${IN_WORD})(?:${IN_STEP}|(?<=>)&)*`,
    'g',
  );
const MANAGER = `(?:(?:corepack|npx) (?:-\\S+ )*)?(npm|pnpm|yarn|bun)(?:@${IN_WORD}+)?`;
const OPTIONS = `(?: -${IN_WORD}+(?: (?!-)${IN_WORD}+)??)*`;
/** Yarn installs when it is given no command. */
const NODE_INSTALL = step(
  `${MANAGER}${OPTIONS}(?: (?:ci|install|i|add)|(?<=yarn${IN_STEP}*)(?! *${IN_WORD}))`,
);
const OTHER_INSTALL = step(
  [
    'pip3?|virtualenv|corepack|curl|wget|git|apt-get',
    'python[\\d.]* -m (?:pip|venv|ensurepip)',
    '(?:uv|poetry|pipenv|pdm) (?!run)\\w+',
    '(?:npm|pnpm|yarn) (?:rebuild|config)',
    '(?:npx |(?:pnpm|yarn) (?:exec |dlx )?)?(?:playwright|cypress) install',
  ].join('|'),
);
const NO_WORK = /^\s*((true|cd|export|source|\.|set)(\s|$)|$)/;
const HOOKS = ['preinstall', 'install', 'postinstall', 'prepare'];

/** A command without the steps that download, and with those that cannot run twice made so that they can. */
const repeatable = (command: string) =>
  command
    .replace(NODE_INSTALL, ' true ')
    .replace(OTHER_INSTALL, ' true ')
    .replace(/\bmkdir (?!-p)/g, 'mkdir -p ')
    .replace(/\bln -s /g, 'ln -sfn ');

export interface Generators {
  /** The install command's own steps and the app's install hooks, less what `build` does anyway. */
  own?: string;
  /** Runs the dependencies' install hooks. Absent if the install ran none, or `build` has a hook's work. */
  ofDependencies?: string;
}

/** `wasRead` is asked of each package.json, and `changed` are the files that the install read and a tree changes. */
export function generatorsOf(
  { file, tree }: Pick<Host, 'file' | 'tree'>,
  wasRead: (path: string) => boolean,
  changed: string[],
): Generators {
  const { install = '', build = '' } = file;
  const ignores = /^\s*(ignore-scripts\s*=\s*true|enableScripts:\s*false)/m;
  const manager = ['.npmrc', '.yarnrc.yml'].some((name) => ignores.test(String(tree.get(name)?.bytes)))
    ? undefined
    : [...install.matchAll(NODE_INSTALL)].find(([line]) => !/--ignore-scripts|skip-build/.test(line))?.[1];
  const manifests = manifestsOf(tree).filter(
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
  // The commonest dependency that generates code. The hooks of all would also compile each native one again.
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
  const works = rest.split(/[;&|()\n]/).some((each) => !NO_WORK.test(each));
  const own = [...hooks, ...clients, ...(works ? [`(${rest.trim()}\n)`] : [])].join(' && ');
  return {
    ...(own && { own }),
    ...(manager &&
      hooks.length === all.length && { ofDependencies: manager === 'pnpm' ? 'pnpm rebuild' : 'npm rebuild' }),
  };
}
