import picomatch from 'picomatch';
import { at } from './files.ts';
import { managerOf } from './install.ts';
import { inBuildOrder, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import {
  flagValue,
  isAssignment,
  shellQuoted,
  shellStep,
  splitScript,
  valueOf,
  withoutFlags,
  type ShellStep,
} from './shell.ts';

const CHECK =
  /^(eslint|tslint|oxlint|biome|standard|semistandard|ts-standard|xo|jshint|stylelint|prettier|oxfmt|markdownlint\S*|knip|tsd|svelte-check|husky|lint-staged|codecov|coveralls|echo|exit|wait|wait-on)( |$)|^(next|ng) lint|^(vue-)?tsc .*--noEmit|^(nyc|c8) (report|check-coverage)|^playwright (install|show-report)/;
const COMPILE =
  /^(tsc|vue-tsc|tsup|tsdown|babel|swc|esbuild|rollup|webpack|sass|postcss|tailwindcss|ncc|gulp|grunt)( |$)|^\S+ build( |$)|^prisma generate|^svelte-kit sync|^nux[ti] prepare|^(node|tsx|sh|bash) \S*(build|compile|bundle)[\w-]*\.\w+( |$)/;
const FOLDER_FLAG = /^(--prefix|--cwd|--dir|-C)$/;
const MEMBER_FLAG = /^(--workspace|-w|--filter|-F)$/;
const ALL_FLAG = /^(--workspaces|-ws|--recursive|-r)$/;
const CONCURRENTLY_VALUED =
  /^(-[ncpsmlt]|--(names|prefix|prefix-colors|success|max-processes|restart-tries|restart-after|hide))$/;

/** Lint, a type check, a message or the like: nothing that the app or its tests need. */
export const isCheck = (step: ShellStep): boolean => CHECK.test(step.words.join(' '));

export const isCompile = (step: ShellStep): boolean =>
  COMPILE.test(step.words.join(' ')) && !/^\S+ (serve|\S*(dist|build)\/)/.test(step.words.join(' '));

/** Splits what comes before a command into what belongs to the build, and what must run each time. */
export function splitBuild(before: ShellStep[]): { build: ShellStep[]; rest: ShellStep[] } {
  const steps = before.filter((step) => !isCheck(step));
  const last = steps.findLastIndex(isCompile);
  const isBuild = (step: ShellStep, index: number) =>
    index <= last &&
    (isCompile(step) || !(step.background || /migrat|seed|db push/.test(step.words.join(' '))));
  return {
    build: steps.filter(isBuild).map((step) => ({
      ...step,
      words: withoutFlags(step.words, /^(-w|--watch|--preserveWatchOutput)$/),
      background: false,
    })),
    rest: steps.filter((step, index) => !isBuild(step, index)),
  };
}

export const runScript = (project: Project, pkg: Package, name: string): ShellStep =>
  shellStep(pkg.dir, [managerOf(project, pkg).name, 'run', shellQuoted(name)]);

/** What running a script comes to, with its `pre` script and the scripts that it calls spelled out. */
export function scriptSteps(
  project: Project,
  pkg: Package,
  name: string,
  args: string[] = [],
  calling: string[] = [],
): ShellStep[] {
  const script = scriptOf(pkg, name)?.replaceAll('$npm_execpath', 'npm');
  const key = `${pkg.dir} ${name}`;
  if (script === undefined || calling.includes(key)) return [];
  const within = [...calling, key];
  const steps = script.includes('$npm_')
    ? undefined
    : expand(project, [script, ...args].join(' '), pkg.dir, within);
  return steps
    ? [...scriptSteps(project, pkg, `pre${name}`, [], within), ...steps]
    : [runScript(project, pkg, name)];
}

/** The steps of a command line, or nothing if it is more than a list of commands. */
export function expand(
  project: Project,
  line: string,
  from: string,
  calling: string[] = [],
): ShellStep[] | undefined {
  let dir = from;
  const exported: string[] = [];
  return splitScript(line, from)?.flatMap((written) => {
    const step = unwrapped({ ...written, dir, env: [...exported, ...written.env] });
    const [program, ...args] = step.words;
    if (program === 'cd') dir = at(dir, valueOf(args[0]));
    else if (program === undefined) exported.push(...written.env);
    else if (program === 'export') exported.push(...args.filter(isAssignment));
    else {
      const called = calledBy(project, step, calling);
      return (called ?? [step]).map((each, index, all) => ({
        ...each,
        env: called ? [...step.env, ...each.env] : each.env,
        background: each.background || (step.background && index === all.length - 1),
      }));
    }
    return [];
  });
}

/** Without what only finds a program, sets variables or measures coverage. */
function unwrapped(step: ShellStep): ShellStep {
  const [program = '', next = '', ...rest] = step.words;
  const from = (words: string[], env: string[] = []) =>
    unwrapped({ ...step, words, env: [...step.env, ...env] });
  if (isAssignment(program)) return from(step.words.slice(1), [program]);
  if (/^(cross-env|env|exec)$/.test(program) && /^\w/.test(next)) return from([next, ...rest]);
  if (/^(npx|bunx|--no-install|--no|--yes|-y|--)$/.test(program) && !/^(-p|--package)/.test(next)) {
    return from(step.words.slice(1));
  }
  if (/^(npm|pnpm|yarn)$/.test(program) && next === 'exec') return from(rest);
  if (/^(uv|poetry|pipenv|pdm)$/.test(program) && next === 'run')
    return from(
      rest.slice(
        Math.max(
          0,
          rest.findIndex((word) => !word.startsWith('-')),
        ),
      ),
    );
  // `glob -c "tsx --test" "test/**/*.ts"` only adds the files that match.
  if (program === 'glob' && /^(-c|--cmd)$/.test(next) && rest.length > 1) {
    const [inner, ...more] = splitScript(valueOf(rest[0]), step.dir) ?? [];
    if (inner && more.length === 0)
      return from([...inner.words, `$(glob ${rest.slice(1).join(' ')})`], inner.env);
  }
  if (/^(\.\/)?node_modules\/\.bin\/./.test(program)) {
    return from([program.replace(/.*\.bin\//, ''), ...step.words.slice(1)]);
  }
  if (/^(nyc|c8|istanbul)$/.test(program)) {
    const inner =
      /(^|\/)(_?mocha|jest|vitest|node|tsx|ts-mocha|npm|pnpm|yarn|npx|cross-env|playwright|ts-node|glob|ava|tape)$/;
    const index = step.words.findIndex((word) => inner.test(word));
    if (index > 0)
      return from(step.words.slice(index).filter((word) => program !== 'istanbul' || word !== '--'));
  }
  return step;
}

/** The steps of the scripts that this one runs, if it runs any. */
function calledBy(project: Project, step: ShellStep, calling: string[]): ShellStep[] | undefined {
  const [program = '', ...args] = step.words;
  const pkg = packageAt(project, step.dir);
  const named = (pattern: string) => {
    const [name = '', ...extra] = pattern.split(' ');
    const matches = (script: string) =>
      name && picomatch.isMatch(script.replaceAll(':', '/'), name.replaceAll(':', '/'));
    const scripts = Object.keys(pkg?.scripts ?? {}).filter(matches);
    const passed = extra.filter((word) => word !== '--');
    return pkg ? scripts.map((script) => scriptSteps(project, pkg, script, passed, calling)) : [];
  };
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return calledByManager(project, step, calling);
  if (/^(npm-run-all2?|run-s|run-p)$/.test(program)) {
    const scripts = args.filter((word) => !word.startsWith('-')).flatMap((word) => named(valueOf(word)));
    const parallel = program === 'run-p' || args.includes('-p') || args.includes('--parallel');
    return parallel ? sideBySide(scripts) : scripts.flat();
  }
  if (/^(concurrently|conc)$/.test(program)) {
    const lines = withoutFlags(args, /^-/, CONCURRENTLY_VALUED).map((word) => valueOf(word));
    return sideBySide(
      lines.flatMap((line) =>
        /^(npm|pnpm|yarn):/.test(line)
          ? named(line.replace(/^\w+:/, ''))
          : [
              expand(project, line, step.dir, calling) ?? [
                shellStep(step.dir, ['sh', '-c', shellQuoted(line)]),
              ],
            ],
      ),
    );
  }
  if (/^(start-server-and-test|start-test|server-test)$/.test(program)) {
    const test = valueOf(args.at(-1));
    return scriptOf(pkg, test) ? named(test).flat() : expand(project, test, step.dir, calling);
  }
  return undefined;
}

const sideBySide = (scripts: ShellStep[][]): ShellStep[] =>
  scripts.flatMap((steps) =>
    steps.map((step, index) => ({ ...step, background: index === steps.length - 1 })),
  );

function calledByManager(project: Project, step: ShellStep, calling: string[]): ShellStep[] | undefined {
  const [program = '', ...all] = step.words;
  const dashes = all.includes('--') ? all.indexOf('--') : all.length;
  const own = all
    .slice(0, dashes)
    .map((word, index) => (index === 0 && /^workspaces?$/.test(word) ? `--${word}` : word));
  const member = flagValue(own, MEMBER_FLAG);
  const dir = at(step.dir, flagValue(own, FOLDER_FLAG) ?? '.');
  const targets = own.some((word) => ALL_FLAG.test(word))
    ? inBuildOrder(project.packages.filter((pkg) => pkg.member && pkg.dir !== '.'))
    : project.packages.filter((pkg) =>
        member ? pkg.name === member || pkg.dir === at(member) : pkg.dir === dir,
      );
  const words = withoutFlags(
    withoutFlags(own, ALL_FLAG, FOLDER_FLAG),
    /^(-s|--silent|--if-present|--parallel|run|run-script)$/,
    MEMBER_FLAG,
  );
  const [name = '', ...args] = words;
  const passed = [
    ...(program === 'npm' ? args.filter((word) => !word.startsWith('-')) : args),
    ...all.slice(dashes + 1),
  ];
  const script = valueOf(name) === 't' ? 'test' : valueOf(name);
  const having = targets.filter((pkg) => scriptOf(pkg, script) !== undefined);
  if (having.length > 0) return having.flatMap((pkg) => scriptSteps(project, pkg, script, passed, calling));
  // pnpm and Yarn run a dependency's program when no script has the name.
  const isProgram =
    program !== 'npm' && /^(jest|vitest|mocha|playwright|next|vite|tsc|tsx|prisma|eslint|node)$/.test(name);
  return isProgram ? [shellStep(targets[0]?.dir ?? step.dir, [name, ...passed])] : undefined;
}
