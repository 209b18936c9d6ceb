// Finds the files inside `source` that belong to the suite, though no name says so.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Baseline } from '../../../contract/host.ts';
import type { Tree } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';

const CODE = /\.([cm]?[jt]sx?|py|vue|svelte|astro|html?|sh)$|(^|\/)bin\/[^/.]+$/;
const COMMENT_LINE = /^[ \t]*(\/\/|\/?\*|#).*/gm;

const importPattern = (names: string) => `\\b(from|import|require)\\s*\\(?\\s*['"](${names})['"]`;
const USES_RUNNER = new RegExp(
  `${importPattern('node:test|bun:test|vitest|@jest/globals|mocha|ava|tap|tape|uvu')}|^class \\w+\\([\\w.]*TestCase\\)`,
  'm',
);
const DECLARES_TEST =
  /(?<![.\w$])(test|it|describe|specify)(\.\w+)*\(\s*[^,()\n]*(['"`\w]).{0,300}?,\s*(async\b|function\b|\(.{0,80}\)\s*=>|\w+\s*=>)|^[ \t]*(async )?def test\w*\([^]*\bassert/m;
const USES_MATCHERS = new RegExp(
  `${importPattern('chai|should|expect|supertest|@playwright/test')}|(?<![.\\w$])expect\\(|^[ \\t]*import pytest`,
  'm',
);
/** An app's own code may assert too. */
const ASSERTS = new RegExp(`${importPattern('(node:)?assert(/strict)?')}|^[ \\t]*assert\\b`, 'm');
const HELPER_NAME =
  /(^|[/._-])(test(ing|-?utils?|-?helpers?)|mocks?|fixtures?|fakes?|stubs?|expected|assert(ion)?s?|matchers?)([/._-]|$)/i;
const DATA = /\.(json|ya?ml|csv|tsv|txt|xml|snap)$/;

/**
 * A file is the suite's if the baseline has a test in it or it uses a test runner; or if the app never refers to it,
 * and it declares tests, or is a script, a helper or data of theirs. Not every report names files: node:test's may not.
 */
export function unnamedTests(
  host: Pick<Host, 'file' | 'scope'>,
  tree: Tree,
  baseline?: Pick<Baseline, 'passed' | 'setAside'>,
): string[] {
  const { scope } = host;
  const source = [...tree.keys()].filter((path) => scope.isSource(path));
  const code = new Map(
    [...tree].flatMap(([path, { bytes }]) =>
      CODE.test(path) ? [[path, bytes.toString('latin1').replace(COMMENT_LINE, '')] as const] : [],
    ),
  );
  const has = (pattern: RegExp, path: string) => pattern.test(code.get(path) ?? '');
  const dirs = ['', ...host.file.suite.map(({ dir }) => dir ?? host.file.dir ?? '')];
  const reported = reportedFiles(baseline, dirs);
  const found = new Set(source.filter((path) => reported.has(path) || has(USES_RUNNER, path)));

  const commands = filesInCommands(host, tree);
  const referrers = referrersIn(code);
  const isTest = (path: string) => found.has(path) || scope.isTest(path);
  const belongsToApp = (path: string) =>
    commands.isNamedByApp(path) || referrers(path).some((from) => !isTest(from));
  // A folder of tests holds nothing that the app uses.
  const isInTestFolder = (path: string) =>
    [...new Set([...found].map((test) => `${posix.dirname(test)}/`))].some(
      (dir) => path.startsWith(dir) && !source.some((each) => each.startsWith(dir) && isUsed(each)),
    );
  const isUsed = (path: string) =>
    commands.isNamedByApp(path) ||
    referrers(path).some((from) => !isTest(from) && posix.dirname(from) !== posix.dirname(path));
  // That only tests refer to a file proves little, since a framework loads routes and views by their place.
  const isHelper = (path: string) =>
    has(USES_MATCHERS, path) ||
    HELPER_NAME.test(path) ||
    isInTestFolder(path) ||
    (DATA.test(path) && referrers(path).some((from) => posix.dirname(from) === posix.dirname(path))) ||
    (has(ASSERTS, path) && referrers(path).every((from) => found.has(from)));
  const belongsToSuite = (path: string) =>
    !belongsToApp(path) &&
    (has(DECLARES_TEST, path) ||
      ((has(USES_MATCHERS, path) || has(ASSERTS, path)) && commands.isRunBySuite(path)) ||
      (referrers(path).length > 0 && isHelper(path)));

  for (let before = -1; before < found.size;) {
    before = found.size;
    for (const path of source) if (!found.has(path) && belongsToSuite(path)) found.add(path);
  }
  return [...found];
}

/** A runner may name a file from its own folder, and Python's runners name a module with dots. */
function reportedFiles(baseline: Pick<Baseline, 'passed' | 'setAside'> | undefined, dirs: string[]) {
  const tests = [...(baseline?.passed ?? []), ...(baseline?.setAside ?? [])];
  const groups = new Set(tests.flatMap(({ path }) => path.filter((name) => /^\w+(\.\w+)+$/.test(name))));
  const modules = [...groups].flatMap((name) => [name, name.replace(/\.\w+$/, '')]);
  const files = [
    ...new Set(tests.map(({ file }) => file)),
    ...modules.map((name) => `${name.replaceAll('.', '/')}.py`),
  ];
  return new Set(files.flatMap((file) => dirs.map((dir) => posix.join(dir, file))));
}

const moduleName = (path: string) => path.replace(/\.\w+$/, '').replace(/\/(index|__init__)$/, '');
const pathSuffixes = (path: string) => path.split('/').map((_, from, steps) => steps.slice(from).join('/'));

/** Returns a function that lists the files which import a given file, or name it in a string. */
function referrersIn(code: Map<string, string>): (path: string) => string[] {
  const byName = new Map<string, Set<string>>();
  for (const [from, text] of code) {
    const quoted = [...text.matchAll(/['"`]([\w@~#$./-]{1,200})['"`]/g)]
      .map(([, name = '']) => name)
      .filter((name) => /[./]/.test(name));
    const dotted = from.endsWith('.py') ? pythonImports(text) : [];
    for (const name of [...quoted, ...dotted]) {
      // A relative name identifies one file. Any other name, without its alias prefix, may be the end of several paths.
      const keys = name.startsWith('.')
        ? [`/${moduleName(posix.join(posix.dirname(from), name))}`, `/${moduleName(posix.normalize(name))}`]
        : [moduleName(name.replace(/^([@~#$][\w-]*)?\//, ''))];
      for (const key of keys) byName.set(key, (byName.get(key) ?? new Set<string>()).add(from));
    }
  }
  return (path) =>
    [`/${moduleName(path)}`, ...pathSuffixes(moduleName(path))]
      .flatMap((key) => [...(byName.get(key) ?? [])])
      .filter((from) => from !== path);
}

const pythonImports = (text: string) =>
  [...text.matchAll(/^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.*)/gm)].flatMap(([, base, names = '']) => {
    const modules = (names.match(/[\w.]+/g) ?? []).map((name) => (base ? `${base}.${name}` : name));
    return [base ?? [], modules].flat().map((name) => name.replace(/^\.+/, '').replaceAll('.', '/'));
  });

/** Returns two predicates on a file: whether the app's commands name it, and whether the suite's commands run it. */
function filesInCommands({ file }: Pick<Host, 'file'>, tree: Tree) {
  const scripts = [...tree]
    .filter(([path]) => posix.basename(path) === 'package.json')
    .flatMap(([, { bytes }]) => [...String(bytes).matchAll(/"([\w:-]+)":\s*"((?:\\.|[^"\\])*)"/g)]);
  const scriptTexts = (testing: boolean) =>
    scripts.flatMap(([, name = '', text = '']) => (/test|e2e|spec|check/.test(name) === testing ? text : []));
  const pathWords = (lines: (string | undefined)[]) =>
    (lines.join(' ').match(/[\w.*{},-]*[/.][\w.*{},/-]*/g) ?? []).map((word) => word.replace(/^\.\//, ''));
  const own = [file.start, file.build, file.migrate, file.seed, ...scriptTexts(false)];
  // As in `uvicorn app.main:app` and `python -m app.main`.
  const modules = [...own.join(' ').matchAll(/([\w.]+):\w|(?:-m|--app) ([\w.]+)/g)].map(([, served, run]) =>
    (served ?? run ?? '').replaceAll('.', '/'),
  );
  const apps = new Set([...pathWords(own).map(moduleName), ...modules]);
  const suites = pathWords([...file.suite.map(({ command }) => command), ...scriptTexts(true)])
    .map((word) => word.replace(/\/$/, ''))
    .filter((word) => /\w/.test(word));
  const matches = picomatch(suites.flatMap((word) => [word, `${word}/**`]));
  return {
    isNamedByApp: (path: string) => pathSuffixes(moduleName(path)).some((tail) => apps.has(tail)),
    isRunBySuite: (path: string) => pathSuffixes(path).some((tail) => matches(tail)),
  };
}
