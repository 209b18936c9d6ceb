// Runs the pipeline's tests on fresh copies. What happens in a model's own container is never evidence.
import { testId, testLabel } from '../../../contract/host.ts';
import type { TestResult } from '../../../contract/observations.ts';
import { copyName, runTrial, trialCopy, type SolverSession } from '../../agents/index.ts';
import { changedPaths, filterTree, shellWord, treeId, type Tree } from '../../core/index.ts';
import {
  commandOptions,
  CopyFailure,
  firstError,
  lastLines,
  limitMs,
  lintTree,
  onCore,
  runCommand,
  suiteFaults,
  TIMED_OUT,
  withCopy,
  type BuildInput,
  type LintRun,
} from '../../engine/index.ts';

export interface TestOutcome {
  passed: boolean;
  /** Whether the test ran and gave a wrong result. It is false if the copy did not start. */
  failed: boolean;
  detail: string;
}

export interface SuiteOutcome extends TestOutcome {
  tests: TestResult[];
}

export class SolverTestRunner {
  /** Results by tree id, because several stages ask about the same tree. */
  private readonly suites = new Map<string, SuiteOutcome>();
  private readonly lints = new Map<string, LintRun[]>();

  constructor(private readonly session: SolverSession) {}

  /** Returns the app without its fix, but with its current tests. */
  unfixed(app: Tree): Tree {
    const { host } = this.session.bench;
    return new Map([
      ...filterTree(host.tree, (path) => !host.scope.isTest(path)),
      ...filterTree(app, (path) => host.scope.isTest(path)),
    ]);
  }

  /** Returns the app with its fix and its original tests, or undefined if no original test file has changed. */
  withOldTests(app: Tree): Tree | undefined {
    const { host } = this.session.bench;
    const old = filterTree(host.tree, (path) => host.scope.isTest(path));
    if (!changedPaths(old, app).some((path) => old.has(path))) return undefined;
    return new Map([...filterTree(app, (path) => !host.scope.isTest(path)), ...old]);
  }

  async lint(source: BuildInput): Promise<LintRun[]> {
    const { session, lints } = this;
    const id = treeId(source.tree);
    const runs = lints.get(id) ?? (await lintTree(session.bench, copyName(session, 'lint'), source));
    lints.set(id, runs);
    return runs;
  }

  async suite(tree: Tree): Promise<SuiteOutcome> {
    const known = this.suites.get(treeId(tree));
    if (known) return known;
    const ran = await this.onCopy(tree, { suite: true, checks: false });
    const faults = [
      ran.failure?.message ?? [],
      suiteFaults(ran, this.session.bench.baseline).map(({ message }) => message),
    ].flat();
    const tests = ran.suite?.tests ?? [];
    const passes = tests.filter(({ outcome }) => outcome === 'passed').length;
    const tried = {
      ...{ tests, passed: !faults.length, failed: tests.some(({ outcome }) => outcome === 'failed') },
      detail: faults.join('\n') || `${passes} tests pass.`,
    };
    this.suites.set(treeId(tree), tried);
    return tried;
  }

  /** Returns the labels of the tests that fail without the app's fix and pass with it. */
  async showingFix(app: Tree): Promise<string[]> {
    const flaky = this.session.bench.baseline.setAside.filter(({ why }) => why === 'flickers').map(testId);
    const failingUnfixed = (await this.suite(this.unfixed(app))).tests
      .filter(({ outcome }) => outcome === 'failed')
      .map(testId)
      .filter((id) => !flaky.includes(id));
    if (!failingUnfixed.length) return [];
    const { tests } = await this.suite(app);
    return tests
      .filter((test) => test.outcome === 'passed' && failingUnfixed.includes(testId(test)))
      .map(testLabel);
  }

  async checks(tree: Tree, files: Tree): Promise<TestOutcome> {
    const { failure, rounds } = await this.onCopy(tree, { suite: false, checks: true }, files);
    const results = rounds.flat();
    const notPassed = results.filter(({ outcome }) => outcome !== 'passed');
    const details = [
      failure?.message ?? [],
      notPassed.map((each) => `${each.outcome}: ${each.id}${firstError(each)}`),
    ].flat();
    return {
      passed: results.length > 0 && !details.length,
      failed: notPassed.some(({ outcome }) => outcome === 'failed'),
      detail: details.join('\n') || `${results.length} checks pass.`,
    };
  }

  /** Starts the app on a fresh copy, and runs the command beside it. */
  async command(tree: Tree, command: string): Promise<TestOutcome> {
    const { bench } = this.session;
    const options = { ...this.buildInputFor(tree), id: copyName(this.session, 'command') };
    try {
      const { code, output } = await onCore(bench, undefined, () =>
        withCopy(bench, options, async (copy) => {
          await copy.start();
          return runCommand(copy.sandbox, `"$(command -v bash || echo sh)" -ec ${shellWord(command)}`, {
            ...commandOptions(bench, copy.env, ''),
            limitMs: limitMs(bench, 'suite'),
            signal: bench.job.signal,
          });
        }),
      );
      const detail = `${code === TIMED_OUT ? 'It did not end.' : `It exited with ${code}.`}${lastLines(output, 8)}`;
      return { passed: code === 0, failed: code !== 0 && code !== TIMED_OUT, detail };
    } catch (error) {
      if (error instanceof CopyFailure) return { passed: false, failed: false, detail: error.message };
      throw error;
    }
  }

  private buildInputFor(tree: Tree): BuildInput {
    const { session } = this;
    return treeId(tree) === treeId(session.buggy.tree) ? session.buggy : { tree };
  }

  private async onCopy(tree: Tree, parts: { suite: boolean; checks: boolean }, files?: Tree) {
    const state = treeId(tree) === treeId(this.unfixed(tree)) ? 'buggy' : 'patched';
    const [ran] = await runTrial(
      this.session,
      [trialCopy(this.session, state, this.buildInputFor(tree), parts)],
      files,
    );
    if (!ran) throw new Error('A copy of the plan is missing.');
    return ran;
  }
}
