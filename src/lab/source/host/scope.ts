import picomatch from 'picomatch';
import type { HostFile } from '../../../contract/host.ts';

/** The usual test folders and names, their helpers and runner configs. A host's `tests` adds to them. */
export const DEFAULT_TEST_GLOBS = [
  '**/{test,tests,__tests__,__mocks__,__snapshots__,__fixtures__,spec,specs,e2e,cypress,playwright}/**',
  '**/*.{test,tests,spec,e2e,e2e-spec,cy}.*',
  '**/*[a-z]{Test,Tests}.{js,cjs,mjs,ts}',
  '**/*[-_]{test,spec}.*',
  '**/{test,tests}.{js,cjs,mjs,ts,py}',
  '**/test[-_]*.{js,cjs,mjs,ts,tsx,py}',
  '**/{test-utils,test-helpers,testUtils,testHelpers}/**',
  '**/{setupTests,testUtils,testHelpers}.*',
  '**/{playwright,vite,vitest,jest,cypress}*.{config,setup,workspace}.*',
  '**/{.mocharc*,conftest.py,pytest.ini,tox.ini}',
];

/** The files that define how the app is installed and run. A patch may never change them, whatever `source` says. */
export const SET_UP_GLOBS = [
  'bugwalk.{yaml,yml}',
  '**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,yarn.lock}',
  '**/{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs}',
  '**/{requirements*.txt,pyproject.toml,setup.py,setup.cfg,poetry.lock,uv.lock}',
];

export interface Scope {
  isTest(path: string): boolean;
  /** Whether a bug or a fix may land here. */
  isSource(path: string): boolean;
}

export function scopeOf(file: Pick<HostFile, 'source' | 'tests'>): Scope {
  const isTest = matcher([...DEFAULT_TEST_GLOBS, ...(file.tests ?? [])]);
  const isSetUp = matcher(SET_UP_GLOBS);
  const inSource = matcher(file.source);
  return { isTest, isSource: (path) => inSource(path) && !isTest(path) && !isSetUp(path) };
}

/** The scope with these files as tests too. */
export function withTests(scope: Scope, paths: string[]): Scope {
  const more = new Set(paths);
  return {
    isTest: (path) => more.has(path) || scope.isTest(path),
    isSource: (path) => !more.has(path) && scope.isSource(path),
  };
}

const normaliseGlob = (glob: string) =>
  glob
    .replace(/^!?(\.[\\/])?/, '')
    .replace(/\\(?=[\w*])/g, '/')
    .replace(/\/$/, '');

/**
 * The globs that `source` includes. `base` is the part before any wildcard, and `glob` is absent if there is no
 * wildcard.
 */
export const sourceGlobs = ({ source }: Pick<HostFile, 'source'>): { base: string; glob?: string }[] =>
  source
    .filter((glob) => !glob.startsWith('!'))
    .map(normaliseGlob)
    .map((plain) => {
      const { base, isGlob } = picomatch.scan(plain, { unescape: true });
      return { base: base === '.' ? '' : base, glob: isGlob ? plain : undefined };
    });

/** A folder without wildcards matches everything below it, and a glob that starts with `!` excludes paths. */
function matcher(globs: string[]): (path: string) => boolean {
  const expand = (glob: string) => {
    const plain = normaliseGlob(glob);
    if (plain === '' || plain === '.') return ['**'];
    return picomatch.scan(plain).isGlob ? [plain] : [plain, `${plain}/**`];
  };
  const matches = picomatch(globs.filter((glob) => !glob.startsWith('!')).flatMap(expand), {
    dot: true,
    ignore: globs.filter((glob) => glob.startsWith('!')).flatMap(expand),
  });
  return (path) => matches(path);
}

/** Whether a file is the app's copy of someone else's library. */
export const isVendored = (path: string): boolean => /(^|\/)(vendor|third[_-]party)\//.test(path);
