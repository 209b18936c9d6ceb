import picomatch from 'picomatch';
import { joinPath } from './files.ts';
import { detectPackageManager } from './install.ts';
import { inBuildOrder, packageAt, scriptOf, type Package, type Project } from './packages.ts';
import {
  flagValue,
  isAssignment,
  shellQuoted,
  shellStep,
  splitScript,
  unquotedWord,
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

/** Whether a step is a lint, a type check, a message or the like, which neither the app nor its tests need. */
export const isInessential = (step: ShellStep): boolean => CHECK.test(step.words.join(' '));

export const isCompile = (step: ShellStep): boolean =>
  COMPILE.test(step.words.join(' ')) && !/^\S+ (serve|\S*(dist|build)\/)/.test(step.words.join(' '));

/** Splits what comes before a command into what belongs to the build, and what must run each time. */
export function splitBuild(before: ShellStep[]): { build: ShellStep[]; rest: ShellStep[] } {
  const steps = before.filter((step) => !isInessential(step));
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
  shellStep(pkg.dir, [detectPackageManager(project, pkg).name, 'run', shellQuoted(name)]);

/** The steps of a package script, with its `pre` script and the scripts that it calls expanded. */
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
    : expandCommandLine(project, [script, ...args].join(' '), pkg.dir, within);
  return steps
    ? [...scriptSteps(project, pkg, `pre${name}`, [], within), ...steps]
    : [runScript(project, pkg, name)];
}

/** The steps of a command line. Undefined if the line is more than a list of commands. */
export function expandCommandLine(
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
    if (program === 'cd') dir = joinPath(dir, unquotedWord(args[0]));
    else if (program === undefined) exported.push(...written.env);
    else if (program === 'export') exported.push(...args.filter(isAssignment));
    else {
      const called = calledSteps(project, step, calling);
      return (called ?? [step]).map((each, index, all) => ({
        ...each,
        env: called ? [...step.env, ...each.env] : each.env,
        background: each.background || (step.background && index === all.length - 1),
      }));
    }
    return [];
  });
}

/** Removes wrappers that only find a program, set variables or measure coverage. */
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
    const [inner, ...more] = splitScript(unquotedWord(rest[0]), step.dir) ?? [];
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

/** The steps of the package scripts that a step runs. Undefined if it runs none. */
function calledSteps(project: Project, step: ShellStep, calling: string[]): ShellStep[] | undefined {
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
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) return stepsCalledByManager(project, step, calling);
  if (/^(npm-run-all2?|run-s|run-p)$/.test(program)) {
    const scripts = args.filter((word) => !word.startsWith('-')).flatMap((word) => named(unquotedWord(word)));
    const parallel = program === 'run-p' || args.includes('-p') || args.includes('--parallel');
    return parallel ? inParallel(scripts) : scripts.flat();
  }
  if (/^(concurrently|conc)$/.test(program)) {
    const lines = withoutFlags(args, /^-/, CONCURRENTLY_VALUED).map((word) => unquotedWord(word));
    return inParallel(
      lines.flatMap((line) =>
        /^(npm|pnpm|yarn):/.test(line)
          ? named(line.replace(/^\w+:/, ''))
          : [
              expandCommandLine(project, line, step.dir, calling) ?? [
                shellStep(step.dir, ['sh', '-c', shellQuoted(line)]),
              ],
            ],
      ),
    );
  }
  if (/^(start-server-and-test|start-test|server-test)$/.test(program)) {
    const test = unquotedWord(args.at(-1));
    return scriptOf(pkg, test) ? named(test).flat() : expandCommandLine(project, test, step.dir, calling);
  }
  return undefined;
}

const inParallel = (scripts: ShellStep[][]): ShellStep[] =>
  scripts.flatMap((steps) =>
    steps.map((step, index) => ({ ...step, background: index === steps.length - 1 })),
  );

function stepsCalledByManager(project: Project, step: ShellStep, calling: string[]): ShellStep[] | undefined {
  const [program = '', ...all] = step.words;
  const dashes = all.includes('--') ? all.indexOf('--') : all.length;
  const own = all
    .slice(0, dashes)
    .map((word, index) => (index === 0 && /^workspaces?$/.test(word) ? `--${word}` : word));
  const member = flagValue(own, MEMBER_FLAG);
  const dir = joinPath(step.dir, flagValue(own, FOLDER_FLAG) ?? '.');
  const targets = own.some((word) => ALL_FLAG.test(word))
    ? inBuildOrder(project.packages.filter((pkg) => pkg.member && pkg.dir !== '.'))
    : project.packages.filter((pkg) =>
        member ? pkg.name === member || pkg.dir === joinPath(member) : pkg.dir === dir,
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
  const script = unquotedWord(name) === 't' ? 'test' : unquotedWord(name);
  const withScript = targets.filter((pkg) => scriptOf(pkg, script) !== undefined);
  if (withScript.length > 0)
    return withScript.flatMap((pkg) => scriptSteps(project, pkg, script, passed, calling));
  // pnpm and Yarn run a dependency's program when no script has the name.
  const isProgram =
    program !== 'npm' && /^(jest|vitest|mocha|playwright|next|vite|tsc|tsx|prisma|eslint|node)$/.test(name);
  return isProgram ? [shellStep(targets[0]?.dir ?? step.dir, [name, ...passed])] : undefined;
}
