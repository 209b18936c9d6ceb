import type { Tree } from '../../core/index.ts';
import {
  CODE_FILE,
  isTest,
  joinPath,
  NON_APP_FOLDER,
  OUTPUT_FOLDER,
  pathsIn,
  textMatching,
  unique,
} from './files.ts';

const PAGE = /\.(html?|ejs|pug|hbs|handlebars|njk|eta|liquid|mustache|jinja2?|s?css)$/;
const TOOL_FILE =
  /^\.|\.config\.|\.d\.ts$|^(gulpfile|gruntfile|knexfile|karma\.conf|setup|manage|noxfile|fabfile|seed|build)\.|^(webpack|rollup)\./i;
const NOT_SOURCE = /^(prisma|seeds|seeders|typings|@types|patches)\//;

/** The folder that TypeScript compiles into. */
export const outputFolder = (tree: Tree, dir: string): string | undefined =>
  /^(?!\s*\/[/*]).*"outDir"\s*:\s*"(?:\.\/)?([^"/.][^"/]*)/m.exec(
    textMatching(tree, dir, /^tsconfig[\w.]*\.json$/),
  )?.[1];

/** The globs in which a bug or a fix may land. `otherPackages` are folders that hold other packages. */
export function detectSourceGlobs(tree: Tree, dirs: string[], otherPackages: string[]): string[] {
  return unique(dirs).flatMap((dir) => {
    const output = outputFolder(tree, dir);
    const inner = [...dirs, ...otherPackages].filter(
      (other) => other !== dir && (dir === '.' || other.startsWith(`${dir}/`)),
    );
    const globs = pathsIn(tree, dir)
      .filter((path) => (CODE_FILE.test(path) || PAGE.test(path)) && !isTest(joinPath(dir, path)))
      .filter((path) => !inner.some((other) => joinPath(dir, path).startsWith(`${other}/`)))
      .flatMap((path) => {
        const [first = '', ...below] = path.split('/');
        // Top-level files are listed by name, because a glob would let a patch add a config that the test runner loads.
        if (below.length === 0) return TOOL_FILE.test(first) ? [] : [escapeGlob(joinPath(dir, first))];
        const isExcluded =
          first === output ||
          (/^(packages|apps)$/.test(first) &&
            inner.some((other) => other.startsWith(`${joinPath(dir, first)}/`))) ||
          [OUTPUT_FOLDER, NON_APP_FOLDER, NOT_SOURCE].some((kind) => kind.test(`${first}/`));
        return isExcluded ? [] : [`${escapeGlob(joinPath(dir, first))}/**`];
      });
    return unique(globs).sort();
  });
}

const escapeGlob = (path: string): string => path.replace(/[()[\]{}!?+]/g, '\\$&');
