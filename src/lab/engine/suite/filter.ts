// Changes a suite's command so that it runs only some of its tests.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Baseline, HostFile, Suite } from '../../../contract/host.ts';
import { shellWord } from '../../core/index.ts';
import type { Host } from '../../source/index.ts';
import { TAKES_OPTIONS } from './instrument.ts';

/** A command that ends in Vitest's or Jest's own. Both take test files as further arguments. */
const TAKES_FILES = /(?:^|[ /])(?:vitest|jest)(?: [^;&|#<>()\n]*)?$/;
/** A node:test command that ends in one glob. */
const ENDS_IN_GLOB = /^(.* --test (?:[^;&|#<>()\n]* )?)(['"]?)([\w./-]*\*[\w./*-]*)\2$/s;

/** A suite's name in the ids of its tests. */
export const suiteName = ({ suite }: HostFile, index: number): string =>
  suite[index]?.name ?? (suite.length > 1 ? `suite ${index + 1}` : '');

export const isSelectable = ({ runner, command }: Suite): boolean =>
  runner === 'playwright' && TAKES_OPTIONS.test(command);

/** Playwright's filter for a file. */
export const fileFilter = (file: string): string => `${file.replace(/[^\w/-]/g, '.')}$`;

const withCommands = (suite: Suite, changed: (command: string) => string): Suite => ({
  ...suite,
  command: changed(suite.command),
  without_browser: suite.without_browser && changed(suite.without_browser),
});

export const withPlaywrightOptions = (suite: Suite, options: string[]): Suite =>
  withCommands(suite, (command) =>
    isSelectable({ ...suite, command })
      ? command.replace(/\bplaywright test\b/, (start) => [start, ...options].join(' '))
      : command,
  );

const folderOf = (file: HostFile, suite: Suite) => suite.dir ?? file.dir ?? '';

/** The files into which a suite can be split, relative to the app. There are none if its runner is unknown. */
export function selectableFiles({ file, tree }: Host, baseline: Baseline, index: number): string[] {
  const suite = file.suite[index] as Suite;
  const folder = folderOf(file, suite);
  const glob = ENDS_IN_GLOB.exec(suite.command)?.[3];
  if (glob)
    return [...tree.keys()].filter((path) => picomatch.isMatch(path, posix.join(folder, glob))).sort();
  if (!isSelectable(suite) && !TAKES_FILES.test(suite.command)) return [];
  const named = [...baseline.passed, ...baseline.setAside]
    .filter((test) => test.suite === suiteName(file, index))
    .map((test) => [posix.join(folder, test.file), test.file].find((path) => tree.has(path)));
  return named.every((path) => path !== undefined) ? [...new Set(named)].sort() : [];
}

/** The suite, limited to some of its `selectableFiles`. Only its report can show that the runner obeyed. */
export function withOnlyFiles(file: HostFile, suite: Suite, files: string[]): Suite {
  if (isSelectable(suite)) return withPlaywrightOptions(suite, files.map(fileFilter).map(shellWord));
  const words = files
    .map((path) => shellWord(posix.relative(`/${folderOf(file, suite)}`, `/${path}`)))
    .join(' ');
  return withCommands(suite, (command) => `${ENDS_IN_GLOB.exec(command)?.[1] ?? `${command} `}${words}`);
}
