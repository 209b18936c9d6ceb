import type { Tree } from '../../core/index.ts';
import { at, BESIDE, CODE_FILE, isTest, OUTPUT, pathsIn, textMatching, unique } from './files.ts';

const PAGE = /\.(html?|ejs|pug|hbs|handlebars|njk|eta|liquid|mustache|jinja2?|s?css)$/;
const TOOL_FILE =
  /^\.|\.config\.|\.d\.ts$|^(gulpfile|gruntfile|knexfile|karma\.conf|setup|manage|noxfile|fabfile|seed|build)\.|^(webpack|rollup)\./i;
const NOT_SOURCE = /^(prisma|seeds|seeders|typings|@types|patches)\//;

/** The folder that TypeScript compiles into. */
export const outputFolder = (tree: Tree, dir: string): string | undefined =>
  /^(?!\s*\/[/*]).*"outDir"\s*:\s*"(?:\.\/)?([^"/.][^"/]*)/m.exec(
    textMatching(tree, dir, /^tsconfig[\w.]*\.json$/),
  )?.[1];

/** Where a bug or a fix may land in the app's folders. `apart` are folders that hold other packages. */
export function sourceOf(tree: Tree, dirs: string[], apart: string[]): string[] {
  return unique(dirs).flatMap((dir) => {
    const output = outputFolder(tree, dir);
    const inner = [...dirs, ...apart].filter(
      (other) => other !== dir && (dir === '.' || other.startsWith(`${dir}/`)),
    );
    const globs = pathsIn(tree, dir)
      .filter((path) => (CODE_FILE.test(path) || PAGE.test(path)) && !isTest(at(dir, path)))
      .filter((path) => !inner.some((other) => at(dir, path).startsWith(`${other}/`)))
      .flatMap((path) => {
        const [first = '', ...below] = path.split('/');
        // Top-level files go by name: a glob would let a patch add a config that the test runner loads.
        if (below.length === 0) return TOOL_FILE.test(first) ? [] : [literal(at(dir, first))];
        const isApart =
          first === output ||
          (/^(packages|apps)$/.test(first) &&
            inner.some((other) => other.startsWith(`${at(dir, first)}/`))) ||
          [OUTPUT, BESIDE, NOT_SOURCE].some((kind) => kind.test(`${first}/`));
        return isApart ? [] : [`${literal(at(dir, first))}/**`];
      });
    return unique(globs).sort();
  });
}

const literal = (path: string): string => path.replace(/[()[\]{}!?+]/g, '\\$&');
