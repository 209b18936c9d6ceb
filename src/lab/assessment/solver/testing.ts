// The stages that change only tests: writing them, and rewriting those that the audit blocks.
import { z } from 'zod';
import type { Analysis, AuditReport, TestsReport } from '../../../contract/fix.ts';
import type { AgentRole } from '../../../contract/model.ts';
import { tool, type Model } from '../../agents/index.ts';
import { withWork } from '../../authoring/index.ts';
import { changedPaths, filterTree, someOf, type Tree } from '../../core/index.ts';
import { auditTests } from './audit.ts';
import { diffOf } from './reading.ts';
import type { SolverSession } from './session.ts';
import type { SolverTestRunner } from './trials.ts';
import { analysisText, findingLines } from './words.ts';

export const REWRITES = 2;

export async function writeTests(
  desk: SolverSession,
  trials: SolverTestRunner,
  model: Model,
  analysis: Analysis,
): Promise<TestsReport> {
  const fixed = desk.shop.app;
  const coveredBy = await trials.showingFix(fixed);
  if (coveredBy.length) return { coveredBy, summary: '', written: [] };
  const tests = [...fixed.keys()].filter((path) => desk.bench.host.scope.isTest(path));
  const summary = await (
    await tester(desk, trials, 'test writer', model, {
      'The analysis': analysisText(analysis),
      'The fix, which is in place': await diffOf(desk, fixed),
      "The suite's files": someOf(tests, 100),
    })
  )();
  return { coveredBy, summary, written: changedPaths(fixed, desk.shop.app) };
}

/** The tests are still blocked if one of `findings` says so. */
export async function runTestAudit(
  desk: SolverSession,
  trials: SolverTestRunner,
  model: Model,
): Promise<AuditReport> {
  const rewrites: AuditReport['rewrites'] = [];
  let rewrite: Awaited<ReturnType<typeof tester>> | undefined;
  for (;;) {
    const findings = auditTests(desk.bench.host, desk.shop.app);
    const blocking = findings.filter(({ blocks }) => blocks);
    if (!blocking.length || rewrites.length === REWRITES) return { findings, rewrites };
    const found = findingLines(blocking).join('\n');
    const again = rewrites.push(blocking) > 1 ? `The audit still blocks:\n${found}` : undefined;
    rewrite ??= await tester(desk, trials, 'test rewriter', model, {
      'The fix and its tests, which are in place': await diffOf(desk, desk.shop.app),
      'What the audit blocks': found,
    });
    await rewrite(again);
  }
}

/** A conversation whose changes last only in tests. Each call of the answer ends with what the model says of them. */
async function tester(
  desk: SolverSession,
  trials: SolverTestRunner,
  role: AgentRole,
  model: Model,
  sections: Record<string, string>,
) {
  const { shop } = desk;
  const { scope } = desk.bench.host;
  const source = filterTree(shop.app, (path) => !scope.isTest(path));
  const withTests = (): Tree => new Map([...source, ...filterTree(shop.app, (path) => scope.isTest(path))]);
  let said = '';

  async function tryOut() {
    const app = withTests();
    const [showing, { passed, detail }] = [await trials.showingFix(app), await trials.suite(app)];
    const shown = showing.length
      ? `These fail without the fix and pass with it: ${someOf(showing, 10)}.`
      : 'No test fails without the fix and passes with it.';
    return { text: passed ? shown : `${shown}\nWith the fix: ${detail}` };
  }
  async function take(summary: string) {
    said = summary;
    const undone = changedPaths(withTests(), shop.app);
    await shop.become(withTests());
    await desk.journalEdit(shop.app);
    return { text: undone.length ? `Taken, less your changes to ${someOf(undone)}.` : 'Taken.', done: true };
  }

  const work = await desk.converse(role, model, desk.brief(model, sections), [
    shop.bash(() => desk.journalEdit(shop.app)),
    tool(
      'run_tests',
      'Runs the suite with your tests on fresh copies, without the fix and with it.',
      {},
      () => withWork(shop, tryOut),
    ),
    tool('submit', 'Hands in the tests.', { summary: z.string() }, ({ summary }) =>
      withWork(shop, () => take(summary)),
    ),
  ]);
  return (message?: string) => work(message).then(() => said);
}
