import type { Suite } from '../../../contract/host.ts';
import { fileText, joinPath, textMatching, withoutComments } from './files.ts';
import { packageAt, type Project } from './packages.ts';
import { flagValue, unquotedWord, withoutFlags, type ShellStep } from './shell.ts';

export interface SuiteRunner {
  name: 'playwright' | 'vitest' | 'jest' | 'mocha' | 'node';
  report: Suite['runner'];
  /** Matches a command up to the runner's own arguments. */
  call: RegExp;
  /** Flags to drop, as `withoutFlags` takes them. */
  bare: RegExp;
  valued: RegExp;
  add: string[];
  config?: RegExp;
  /** By config key: the flag that overrides that setting. */
  undo?: Record<string, string>;
}

export const RUNNERS: SuiteRunner[] = [
  {
    name: 'playwright',
    report: 'playwright',
    call: /(^|[ /])playwright test( |$)/,
    bare: /^(-[xu]|--(ui|headed|debug|update-snapshots|last-failed|only-changed|fail-on-flaky-tests))$/,
    valued: /^--(reporter|retries|max-failures|shard|repeat-each)$/,
    add: [],
    config: /^playwright\.config\./,
  },
  {
    name: 'vitest',
    report: 'junit',
    call: /(^|[ /])vitest(\.mjs)?( |$)/,
    bare: /^(run|watch|dev|-[wu]|--(run|watch|ui|open|update|changed|coverage(\.(enabled|all|clean))?))$/,
    valued: /^--(reporters?|outputFile(\..*)?|bail|retry|shard|coverage\.(?!enabled|all|clean).*)$/,
    add: ['run', '--reporter=junit', '--outputFile="$REPORT_FILE"'],
    config: /^vite(st)?\.config\./,
    undo: { bail: '--bail=0', retry: '--retry=0' },
  },
  {
    name: 'jest',
    report: 'jest',
    call: /(^|[ /])(jest(\.js)?|(react-scripts|craco|react-app-rewired) test)( |$)/,
    bare: /^(-[bou]|--(watch|watchAll|bail|coverage|collectCoverage|json|onlyChanged|updateSnapshot|notify|forceExit))$/,
    valued: /^--(reporters|outputFile|testResultsProcessor|shard|collectCoverageFrom|coverage[A-Z]\w+)$/,
    // A connection that a test leaves open would keep the runner from ending.
    add: ['--json', '--outputFile="$REPORT_FILE"', '--forceExit'],
    config: /^jest\.config\./,
    undo: { bail: '--bail=0', collectCoverage: '--coverage=false' },
  },
  {
    name: 'mocha',
    report: 'junit',
    call: /(^|[ /])(_|ts-)?mocha(\.js)?( |$)/,
    bare: /^(-[bw]|--(bail|watch|exit))$/,
    valued: /^(-[RO]|--(reporter|reporter-options?|retries|watch-files|watch-ignore))$/,
    add: ['--reporter=xunit', '--reporter-option', 'output="$REPORT_FILE"', '--exit'],
    config: /^\.mocharc/,
    undo: { bail: '--no-bail', retries: '--retries=0', watch: '--no-watch' },
  },
  {
    name: 'node',
    report: 'junit',
    // Node takes no flags after a file name, so the reporter's flags go right after the program.
    call: /(^| )(node|tsx)(?= (.* )?--test( |$))/,
    bare: /^--(watch|experimental-test-coverage|test-update-snapshots)$/,
    valued: /^--test-(reporter|reporter-destination|coverage-.*|rerun-failures|shard)$/,
    add: ['--test-reporter=junit', '--test-reporter-destination="$REPORT_FILE"'],
  },
];

export interface RunnerCall {
  runner: SuiteRunner;
  /** The step, changed to run every test once and write the lab's report. */
  step: ShellStep;
  /** The script's own arguments that were kept. */
  args: string[];
  configFile?: string;
  configText: string;
}

/** The step as a call of a known test runner, if it is one. */
export function asRunnerCall(project: Project, written: ShellStep): RunnerCall | undefined {
  const step = withTestFlag(project, written);
  if (/^(rm|rimraf|mkdir|cp|cat|echo)$/.test(step.words[0] ?? '')) return undefined;
  const line = step.words.join(' ');
  const runner = RUNNERS.find(({ call }) => call.test(line));
  const match = runner?.call.exec(line);
  if (!runner || !match) return undefined;
  const end = line.slice(0, match.index + match[0].length).trimEnd().length;
  const count =
    step.words.findIndex((_, index) => step.words.slice(0, index + 1).join(' ').length >= end) + 1;
  const head = step.words.slice(0, count);
  const args = withoutFlags(step.words.slice(count), runner.bare, runner.valued);

  const configFile =
    runner.config && flagValue(args, runner.name === 'mocha' ? /^--config$/ : /^(-c|--config)$/);
  const pkg = packageAt(project, step.dir);
  const inManifest =
    runner.name === 'jest' || runner.name === 'mocha' ? JSON.stringify(pkg?.[runner.name]) : '';
  const configText = withoutComments(
    configFile
      ? fileText(project.tree, joinPath(step.dir, configFile))
      : `${runner.config ? textMatching(project.tree, step.dir, runner.config) : ''}\n${inManifest}`,
  );
  const undo = Object.entries(runner.undo ?? {}).filter(([key]) =>
    new RegExp(`\\b${key}["']?\\s*:`).test(configText),
  );
  // dotenv consumes every flag that does not come after `--`.
  if (head[0] === 'dotenv' && !head.includes('--')) {
    head.splice(line.slice(0, match.index + 1).split(' ').length - 1, 0, '--');
  }
  const words = [...head, ...runner.add, ...undo.map(([, flag]) => flag), ...args];
  return { runner, step: { ...step, words, tail: [], background: false }, args, configFile, configText };
}

/** Adds `--test`. `node test.js` runs node:test too, but reliably uses a reporter only with that flag. */
function withTestFlag({ tree }: Project, step: ShellStep): ShellStep {
  const [program = '', ...args] = step.words;
  const usesIt = (word: string) =>
    /['"]node:test['"]/.test(fileText(tree, joinPath(step.dir, unquotedWord(word))));
  const lacksFlag = /^(node|tsx)$/.test(program) && !args.includes('--test') && args.some(usesIt);
  return lacksFlag ? { ...step, words: [program, '--test', ...args] } : step;
}
