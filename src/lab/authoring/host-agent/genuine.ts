// Verifies that a host file's suites really run the app's tests on the app's source. A command that only wrote a
// passing report would miss every bug, so every bug would seem to make a valid case.
import { plural, treeFile, type Tree } from '../../core/index.ts';
import {
  CopyFailure,
  countPassed,
  runSuite,
  withCopy,
  type Bench,
  type CleanRun,
  type Copy,
} from '../../engine/index.ts';

const SCRIPT = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/;
/** The files throw only when these variables are set, so that the build and the migrations still work. */
const BREAK = { source: 'BUGWALK_BREAK_SOURCE', tests: 'BUGWALK_BREAK_TESTS' };
type Part = keyof typeof BREAK;

export interface SuiteVerification {
  /** Why the host file is rejected, worded for the model. */
  refusal?: string;
  warnings: string[];
}

/**
 * Runs each suite with the app's source made to throw, and then with its tests made to throw. Fewer tests must pass
 * both times.
 */
export async function verifySuites(bench: Bench, clean: CleanRun): Promise<SuiteVerification> {
  const { host } = bench;
  const { suite: suites } = host.file;
  const passedOnClean = (index: number) => {
    const name = suites[index]?.name ?? (suites.length > 1 ? `suite ${index + 1}` : '');
    return countPassed({ ...clean.suite, tests: clean.suite.tests.filter(({ suite }) => suite === name) });
  };
  const warnings: string[] = [];

  const withBroken = (part: Part, isBroken: (path: string) => boolean) =>
    withCopy(
      bench,
      { id: `broken ${part}`, tree: withThrowingFiles(host.tree, part, isBroken) },
      async (copy) => {
        for (const [index, suite] of suites.entries()) {
          await copy.reset();
          const env = { [BREAK[part]]: '1' };
          const needsApp = clean.servers[index] === 'lab';
          const isUp = needsApp && (await starts(copy, part === 'source' ? env : {}));
          if (isUp && part === 'source')
            warnings.push('The app starts even when all of its source throws. Check `start` and `source`.');
          const run = await runSuite(copy, index, { ...suite, env: { ...suite.env, ...env } }).catch(
            (error: unknown) => {
              // A suite may wait for ever for an app that has thrown.
              if (error instanceof CopyFailure && error.code === 'timeout') return undefined;
              throw error;
            },
          );
          const [before, after] = [passedOnClean(index), run ? countPassed(run) : 0];
          const still = `\`${suite.command}\` still passes ${after} of ${plural(before, 'test')}`;
          if (part === 'source' && after >= before)
            return `${still} when every file in \`source\` throws, so it does not run that source.`;
          if (part === 'tests' && after * 2 >= before)
            return `${still} when every test file throws, so its report does not come from the app's tests.`;
        }
        return undefined;
      },
    );

  try {
    const refusal =
      (await withBroken('source', (path) => host.scope.isSource(path))) ??
      (await withBroken('tests', (path) => host.scope.isTest(path) && !isConfig(path)));
    return { refusal, warnings };
  } catch (error) {
    if (!(error instanceof CopyFailure)) throw error;
    return { refusal: `A copy with one more line in each file did not work. ${error.message}`, warnings };
  }
}

/** A runner's config is loaded whichever tests it then runs. */
const isConfig = (path: string) => /\.(?:config|workspace)\.\w+$|(?:^|\/)\.mocharc/.test(path);

const starts = (copy: Copy, env: Record<string, string>): Promise<boolean> =>
  copy.start({ env }).then(
    () => true,
    (error: unknown) => {
      if (error instanceof CopyFailure) return false;
      throw error;
    },
  );

function withThrowingFiles(tree: Tree, part: Part, isBroken: (path: string) => boolean): Tree {
  // Code bundled for a browser cannot read environment variables, so it always throws.
  const inBrowser = part === 'source' ? ' || globalThis.document' : '';
  const script = `if (globalThis.process?.env?.${BREAK[part]}${inBrowser}) throw new Error('Broken by Bugwalk');\n`;
  const python = `if __import__('os').environ.get('${BREAK[part]}'): raise RuntimeError('Broken by Bugwalk')\n`;

  function rewritten(path: string, text: string): string {
    if (path.endsWith('.py'))
      return text.replace(
        /^(?:[^]*\nfrom __future__ .*\n|from __future__ .*\n|\xef\xbb\xbf)?/,
        (head) => head + python,
      );
    // In source the throw goes last, so that directives stay first. In a test file it goes first, before any test is
    // declared.
    const [head = ''] = /^(?:\xef\xbb\xbf)?(?:#!.*\n)?/.exec(text) ?? [];
    const body = text.slice(head.length);
    return `${head}// @ts-nocheck\n${part === 'source' ? `${body}\n;${script}` : script + body}`;
  }

  return new Map(
    [...tree].map(([path, file]) => {
      if (!isBroken(path) || !(SCRIPT.test(path) || path.endsWith('.py'))) return [path, file];
      const bytes = Buffer.from(rewritten(path, file.bytes.toString('latin1')), 'latin1');
      return [path, treeFile(bytes, file.executable)];
    }),
  );
}
