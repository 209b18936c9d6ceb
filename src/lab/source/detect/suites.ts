import type { Suite } from '../../../contract/host.ts';
import { captures, exists, fileText, joinPath, pathsIn, portsIn, testPaths, textOfAll } from './files.ts';
import { dependenciesOf, type Package, type Project } from './packages.ts';
import { asRunnerCall, type RunnerCall } from './runners.ts';
import { expandCommandLine, scriptSteps, splitBuild } from './scripts.ts';
import { withoutWatcher } from './servers.ts';
import { shellQuoted, shellStep, unquotedWord, type ShellStep } from './shell.ts';

export interface FoundSuite {
  name: string;
  runner: Suite['runner'];
  dir: string;
  /** The last step calls the runner. */
  steps: ShellStep[];
  build: ShellStep[];
  /** The servers that the suite starts itself. */
  servers: ShellStep[];
  /** The ports of those servers. */
  ports: number[];
  /** The port on which the suite expects an app that it does not start. */
  appPort?: number;
  /** Whether the tests load the app in their own process, and call no running app. */
  inProcess?: boolean;
  /** Whether a step in the app's CI or task files is a run of these tests. */
  isRunBy: (step: ShellStep) => boolean;
}

const TEST_SCRIPT =
  /^(tests?|e2e|unit|integration|playwright)([:_-]|$)|^(?!pre|post|lint|build|format|docker|db|migrate|seed|start|setup|watch|type)[\w-]+[:_-]tests?$/;
const VARIANT =
  /[:_-](watch|ui|debug|headed|cov|coverage|update|snapshots?|report|codegen|install|dev|open|prod|production|staging|live|remote|docker|bench|perf|load)([:_-]|$)/;
const LOCAL_PORT = /(?:(?:localhost|127\.0\.0\.1):|\bport:\s*)(\d{2,5})\b/g;
const IN_PROCESS = /(from |require\(|import\()['"](\.|@\/|~\/)/;
const USES_LAB = /env(\.|\[['"])(BASE_URL|PORT)\b(?! *=[^=])/;
const HAS_OWN_SERVER = /\(app\b|\.listen\(|\.inject\(|\b(msw|nock)\b|\.mock\(/;
const CALLS_SERVER =
  /\b(fetch|axios|got|superagent|undici|pactum|frisby)\b|https?\.(get|request)\(|(request|agent)\((['"`]http|\w*url)/i;
const OTHER_BROWSER = /firefox|webkit|safari|edge|iphone|ipad/i;
const FILTER =
  /^(-[tgf]$|--(testPathIgnorePatterns|testNamePattern|testRegex|testMatch|exclude|ignore|grep|fgrep|invert|test-name-pattern|test-skip-pattern)\b)/;
const WIDENS = /^--(testRegex|testMatch|roots|rootDir|root|extension)\b/;
const TAKES_FILE = /^(-[rc]|--(require|import|loader|config|file|env-file|setupFiles))$/;

export function nodeSuites(project: Project, packages: Package[]): FoundSuite[] {
  const found: { call: RunnerCall; before: ShellStep[] }[] = [];
  const consider = (steps: ShellStep[]) => {
    const before: ShellStep[] = [];
    for (const step of steps) {
      const call = asRunnerCall(project, step);
      if (!call) before.push(step);
      else if (!found.some((earlier) => covers(project, earlier.call, call)))
        found.push({ call, before: [...before] });
    }
  };
  for (const pkg of packages) {
    const scripts = Object.keys(pkg.scripts).filter((name) => TEST_SCRIPT.test(name) && !VARIANT.test(name));
    for (const name of ['test', ...scripts]) consider(scriptSteps(project, pkg, name));
  }
  for (const pkg of packages) {
    for (const step of unscriptedRunnerSteps(project, pkg)) {
      const runner = asRunnerCall(project, step)?.runner;
      const isKnown = found.some(
        ({ call }) => call.runner === runner && (pkg.dir === '.' || [pkg.dir, '.'].includes(call.step.dir)),
      );
      if (!isKnown) consider([step]);
    }
  }
  return found.map(({ call, before }) => suiteFromCall(project, call, before));
}

/** For an app with no package.json. */
export const bareSuites = (project: Project): FoundSuite[] =>
  nodeTestStep(project, '.')
    .flatMap((step) => asRunnerCall(project, step) ?? [])
    .map((call) => suiteFromCall(project, call, []));

/** Calls of runners that a package has tests for, whether or not a script names them. */
function unscriptedRunnerSteps(project: Project, pkg: Package): ShellStep[] {
  const { tree } = project;
  const tests = testPaths(tree, pkg.dir).map((path) => fileText(tree, joinPath(pkg.dir, path)));
  const hasPlaywright = pathsIn(tree, pkg.dir).some((path) => /^playwright\.config\./.test(path));
  const hasOthers = tests.some(
    (text) => /\b(it|test)\(/.test(text) && !/playwright|node:test|\bcy\.|\{ *page\b/.test(text),
  );
  const unit = hasOthers && ['vitest', 'jest', 'mocha'].find((name) => dependenciesOf(pkg).includes(name));
  return [
    ...(unit ? [shellStep(pkg.dir, unit === 'mocha' ? [unit, '--recursive'] : [unit])] : []),
    ...(hasPlaywright ? [shellStep(pkg.dir, ['playwright', 'test'])] : []),
    ...nodeTestStep(project, pkg.dir, dependenciesOf(pkg).includes('tsx')),
  ];
}

function nodeTestStep({ tree }: Project, dir: string, hasTsx = false): ShellStep[] {
  const files = testPaths(tree, dir).filter((path) =>
    /['"]node:test['"]/.test(fileText(tree, joinPath(dir, path))),
  );
  if (files.length === 0) return [];
  const typed = files.filter((path) => /\.[cm]?tsx?$/.test(path));
  return [
    shellStep(dir, [
      hasTsx && typed.length > 0 ? 'tsx' : 'node',
      '--test',
      ...(typed.length > 0 ? files.map(shellQuoted) : []),
    ]),
  ];
}

/** Whether the later call would only run tests that the earlier one runs. */
function covers(project: Project, earlier: RunnerCall, later: RunnerCall): boolean {
  const isAlike = earlier.runner === later.runner && earlier.step.dir === later.step.dir;
  if (!isAlike || earlier.configFile !== later.configFile) return false;
  // The effect of these flags cannot be judged from paths, so the later call is kept unless it is identical.
  const filters = ({ args }: RunnerCall) => args.some((word) => FILTER.test(word));
  if (filters(earlier) || later.args.some((word) => WIDENS.test(word)))
    return earlier.args.join() === later.args.join();
  const [first, second] = [selectedTests(project, earlier), selectedTests(project, later)];
  // With no file named, Mocha looks in test/ alone.
  if (first.length === 0)
    return earlier.runner.name !== 'mocha' || second.length === 0 || earlier.args.includes('--recursive');
  const descends = earlier.runner.name !== 'mocha' || earlier.args.includes('--recursive');
  const isIncluded = (path: string) =>
    first.some((each) => each === path || (descends && path.startsWith(`${joinPath(each)}/`)));
  return second.length > 0 && second.every(isIncluded);
}

const selectedTests = ({ tree }: Project, { args, step }: RunnerCall): string[] =>
  args
    .map((word) => unquotedWord(word))
    .filter((value, index) => {
      const flag = args[index - 1] ?? '';
      if (
        /^--(project|selectProjects|testPathPatterns?|dir|grep)\b/.test(value.startsWith('-') ? value : flag)
      )
        return true;
      return (
        !value.startsWith('-') &&
        !TAKES_FILE.test(flag) &&
        (!flag.startsWith('-') || value.includes('*') || exists(tree, joinPath(step.dir, value)))
      );
    });

function suiteFromCall(project: Project, call: RunnerCall, before: ShellStep[]): FoundSuite {
  const { build, rest } = splitBuild(before.map((step) => withoutWatcher(project, step)));
  const { dir } = call.step;
  const name = call.runner.name === 'node' ? 'node-test' : call.runner.name;
  const suite = {
    name,
    runner: call.runner.report,
    dir,
    steps: stepsWithReport(call, rest),
    build,
    servers: [],
    ports: [],
    isRunBy: (step: ShellStep) => step.dir === dir && asRunnerCall(project, step)?.runner === call.runner,
  };
  if (call.runner.name === 'playwright') return { ...suite, ...playwrightParts(project, call, rest) };
  const tests = textOfAll(project.tree, dir, testPaths(project.tree, dir));
  const expectsApp =
    !/\.listen\(|spawn\(|fork\(|BASE_URL|env\.PORT|\b(nock|msw|mock\w*)\b/i.test(tests) &&
    /fetch\(|request\(|axios/.test(tests);
  return {
    ...suite,
    inProcess:
      IN_PROCESS.test(tests) &&
      !USES_LAB.test(tests) &&
      (HAS_OWN_SERVER.test(tests) || !CALLS_SERVER.test(tests)),
    appPort: expectsApp ? portsIn(tests, /http:\/\/(?:localhost|127\.0\.0\.1):(\d+)/g)[0] : undefined,
  };
}

/** An output file in Vitest's JUnit config overrides every flag, so the report is moved from there. */
function stepsWithReport({ runner, step, configText }: RunnerCall, rest: ShellStep[]): ShellStep[] {
  const own = /['"]junit['"]\s*,\s*\{[^}]*outputFile:\s*['"]([^'"]+)/.exec(configText)?.[1];
  if (runner.name !== 'vitest' || !own) return [...rest, step];
  const tail = [';', 'mv', shellQuoted(own), '"$REPORT_FILE"'];
  return [shellStep(step.dir, ['rm', '-f', shellQuoted(own)]), ...rest, { ...step, tail }];
}

/** Chromium is the only browser, so a config's projects for others are not run. */
function inChromium({ step, args, configText }: RunnerCall): ShellStep {
  const names = captures(configText.split(/\bprojects\s*:/)[1] ?? '', /\bname:\s*['"]([^'"]+)/g);
  const kept = names.filter((name) => !OTHER_BROWSER.test(name) && !/google chrome/i.test(name));
  const isChosen = args.some((word) => word.startsWith('--project'));
  if (isChosen || kept.length === names.length) return step;
  return { ...step, words: [...step.words, ...kept.map((name) => `--project=${shellQuoted(name)}`)] };
}

function playwrightParts(project: Project, call: RunnerCall, rest: ShellStep[]): Partial<FoundSuite> {
  const { configText } = call;
  const step = inChromium(call);
  const withEnv = (...env: string[]) => [...rest, { ...step, env: [...step.env, ...env] }];
  const urlVariable = /baseURL\s*[:=][^\n]*?process\.env\.(\w*URL\w*)/i.exec(configText)?.[1];
  const toApp = urlVariable && urlVariable !== 'BASE_URL' ? [`${urlVariable}="$BASE_URL"`] : [];
  const skip = /webServer:\s*process\.env\.(\w+)\s*\?\s*undefined/.exec(configText)?.[1];
  const followsLab = urlVariable !== undefined || /process\.env\.(PORT|BASE_URL)\b/.test(configText);
  const ports = portsIn(configText, LOCAL_PORT);

  if (!/\bwebServer\b/.test(configText) || (skip && followsLab)) {
    const skipping = skip && skip !== urlVariable && skip !== 'BASE_URL' ? [`${skip}=1`] : [];
    return { steps: withEnv(...skipping, ...toApp), appPort: followsLab ? undefined : ports[0] };
  }
  const commands = [...configText.matchAll(/command:[^\n'"`]*(['"`])(.+?)\1/g)].map(
    (match) => match[2] ?? '',
  );
  const servers = commands.flatMap((command) => expandCommandLine(project, command, step.dir) ?? []);
  if (/process\.env\.PORT\b/.test(configText) || ports.length === 0) return { servers, steps: withEnv() };
  // The config waits on fixed ports, so its servers must not move to the lab's port.
  const unset = ['PORT', ...captures(configText, /process\.env\.(BASE_URL)\b/g).slice(0, 1)];
  return { servers, ports, steps: [shellStep(step.dir, ['unset', ...unset]), ...withEnv()] };
}
