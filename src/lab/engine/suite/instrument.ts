import { posix } from 'node:path';
import type { Suite } from '../../../contract/host.ts';
import { nodeOption, QUIET_FLAGS, randomId, runnerFile, treeOf, type Tree } from '../../core/index.ts';
import type { Copy } from '../copy/copy.ts';
import { UNITTEST_JUNIT } from './unittest-junit.ts';

const HELPERS = ['suite-reporter.cjs', 'node-test-reporter.cjs', 'link-browser.cjs'];

/** A command that ends in Playwright's own, so that options can be added to it. */
export const TAKES_OPTIONS = /\bplaywright test\b[^;&|#<>()\n]*$/;

/** A suite's command with the lab's reporters and browser added, and the files in which its results land. */
export interface InstrumentedCommand {
  /** The command as the host file gives it. */
  given: string;
  command: string;
  env: Record<string, string>;
  report: string;
  /** Failures that the report leaves out, one a line. */
  faults: string;
}

/** Instruments through environment variables where possible, so that it also works when the command is an app's script. */
export async function instrumentCommand(
  { bench, sandbox, tree, env: own }: Copy,
  suite: Suite,
): Promise<InstrumentedCommand> {
  const withBrowser = bench.backend.hasBrowser && (bench.baseline?.browser ?? true);
  const given = (!withBrowser && suite.without_browser) || suite.command;
  const lab = `${sandbox.root}/lab`;
  const report = `lab/report-${randomId()}.${suite.runner === 'junit' ? 'xml' : 'json'}`;
  const faults = `${report}.faults`;
  await sandbox.put(treeOf(Object.fromEntries(HELPERS.map((name) => [`lab/${name}`, runnerFile(name)]))));

  if (given.includes('UNITTEST_JUNIT'))
    await sandbox.put(treeOf({ 'lab/unittest_junit.py': UNITTEST_JUNIT }));

  let command = given;
  const env: Record<string, string> = {
    ...own,
    BUGWALK_LAB: lab,
    UNITTEST_JUNIT: `${lab}/unittest_junit.py`,
    PLAYWRIGHT_BROWSERS_PATH: `${lab}/browsers`,
    PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: '1',
    PLAYWRIGHT_HTML_OPEN: 'never',
    REPORT_FILE: `${sandbox.root}/${report}`,
  };
  if (suite.runner === 'playwright') {
    // The host's own reporters may write to REPORT_FILE as well.
    Object.assign(env, {
      PW_TEST_REPORTER: `${lab}/suite-reporter.cjs`,
      BUGWALK_REPORT: env.REPORT_FILE,
      REPORT_FILE: `${lab}/unread`,
    });
    if (TAKES_OPTIONS.test(command)) command += ' --retries=0';
    // npx would take half a second to find what is first on the PATH already.
    command = command.replace(
      /^npx (?=playwright test\b)/,
      '$(test -x node_modules/.bin/playwright || echo npx) ',
    );
  }

  const scripts = /\b(npm|pnpm|yarn)\b/.test(given) ? `${given}\n${manifests(tree)}` : given;
  if (/--test-reporter[= ]junit/.test(scripts)) {
    // Node pairs reporters with destinations in order, and wants one for each once there are two.
    const destinations = ['stderr', ...(scripts.includes('--test-reporter-destination') ? [] : ['stdout'])];
    const added = [
      nodeOption('test-reporter', `${lab}/node-test-reporter.cjs`),
      ...destinations.map((to) => nodeOption('test-reporter-destination', to)),
    ];
    Object.assign(env, {
      NODE_OPTIONS: [own.NODE_OPTIONS ?? [], added].flat().join(' '),
      BUGWALK_FAULTS: `${sandbox.root}/${faults}`,
    });
  }

  if (withBrowser && manifests(tree).includes('playwright'))
    command = `node "$BUGWALK_LAB/link-browser.cjs" ${QUIET_FLAGS.join(' ')}\n${command}`;
  return { given, command, env, report, faults };
}

const manifests = (tree: Tree) =>
  [...tree]
    .flatMap(([path, file]) => (posix.basename(path) === 'package.json' ? file.bytes.toString() : []))
    .join('\n');
