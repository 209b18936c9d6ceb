// The stages that change only tests: writing them, and rewriting those that the audit blocks.
import { z } from 'zod';
import type { Analysis, AuditReport, TestsReport } from '../../../contract/fix.ts';
import type { AgentRole } from '../../../contract/model.ts';
import { tool, withWork, type Model, type SolverSession } from '../../agents/index.ts';
import { changedPaths, filterTree, someOf, type Tree } from '../../core/index.ts';
import { auditTests } from './audit.ts';
import { diffFromBuggy } from './reading.ts';
import { analysisText, findingLines } from './report-text.ts';
import type { SolverTestRunner } from './test-runner.ts';

export const MAX_TEST_REWRITES = 2;

export async function writeTests(
  session: SolverSession,
  runner: SolverTestRunner,
  model: Model,
  analysis: Analysis,
): Promise<TestsReport> {
  const fixed = session.container.app;
  const coveredBy = await runner.showingFix(fixed);
  if (coveredBy.length) return { coveredBy, summary: '', written: [] };
  const tests = [...fixed.keys()].filter((path) => session.bench.host.scope.isTest(path));
  const summary = await (
    await startTestWriter(session, runner, 'test writer', model, {
      'The analysis': analysisText(analysis),
      'The fix, which is in place': await diffFromBuggy(session, fixed),
      "The suite's files": someOf(tests, 100),
    })
  )();
  return { coveredBy, summary, written: changedPaths(fixed, session.container.app) };
}

/** Audits the tests, and has blocking ones rewritten. If any returned finding has `blocks`, the rewrites failed. */
export async function runTestAudit(
  session: SolverSession,
  runner: SolverTestRunner,
  model: Model,
): Promise<AuditReport> {
  const rewrites: AuditReport['rewrites'] = [];
  let rewrite: Awaited<ReturnType<typeof startTestWriter>> | undefined;
  for (;;) {
    const findings = auditTests(session.bench.host, session.container.app);
    const blocking = findings.filter(({ blocks }) => blocks);
    if (!blocking.length || rewrites.length === MAX_TEST_REWRITES) return { findings, rewrites };
    const found = findingLines(blocking).join('\n');
    const reminder = rewrites.push(blocking) > 1 ? `The audit still blocks:\n${found}` : undefined;
    rewrite ??= await startTestWriter(session, runner, 'test rewriter', model, {
      'The fix and its tests, which are in place': await diffFromBuggy(session, session.container.app),
      'What the audit blocks': found,
    });
    await rewrite(reminder);
  }
}

/**
 * Starts a conversation in which only changes to tests are kept. The returned function runs it, and returns the
 * model's summary.
 */
async function startTestWriter(
  session: SolverSession,
  runner: SolverTestRunner,
  role: AgentRole,
  model: Model,
  sections: Record<string, string>,
) {
  const { container } = session;
  const { scope } = session.bench.host;
  const source = filterTree(container.app, (path) => !scope.isTest(path));
  const withTests = (): Tree =>
    new Map([...source, ...filterTree(container.app, (path) => scope.isTest(path))]);
  let lastSummary = '';

  async function runTests() {
    const app = withTests();
    const [showing, { passed, detail }] = [await runner.showingFix(app), await runner.suite(app)];
    const verdict = showing.length
      ? `These fail without the fix and pass with it: ${someOf(showing, 10)}.`
      : 'No test fails without the fix and passes with it.';
    return { text: passed ? verdict : `${verdict}\nWith the fix: ${detail}` };
  }
  async function acceptTests(summary: string) {
    lastSummary = summary;
    const undone = changedPaths(withTests(), container.app);
    await container.setApp(withTests());
    await session.journalEdit(container.app);
    return { text: undone.length ? `Taken, less your changes to ${someOf(undone)}.` : 'Taken.', done: true };
  }

  const tools = [
    container.bash(() => session.journalEdit(container.app)),
    tool(
      'run_tests',
      'Runs the suite with your tests on fresh copies, without the fix and with it.',
      {},
      () => withWork(container, runTests),
    ),
    tool('submit', 'Hands in the tests.', { summary: z.string() }, ({ summary }) =>
      withWork(container, () => acceptTests(summary)),
    ),
  ];
  const work = await session.converse({ role, model, task: session.taskText(model, sections), tools });
  return (message?: string) => work(message).then(() => lastSummary);
}
