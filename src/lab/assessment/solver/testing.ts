// The stages that change only tests: writing them, and rewriting those that the audit blocks.
import { z } from 'zod';
import type { Analysis, AuditReport, TestsReport } from '../../../contract/fix.ts';
import type { AgentRole } from '../../../contract/model.ts';
import { tool, withWork, type Model, type SolverSession } from '../../agents/index.ts';
import { changedPaths, filterTree, someOf, type Tree } from '../../core/index.ts';
import { auditTests } from './audit.ts';
import { diffOf } from './reading.ts';
import type { SolverTestRunner } from './trials.ts';
import { analysisText, findingLines } from './words.ts';

export const REWRITES = 2;

export async function writeTests(
  session: SolverSession,
  trials: SolverTestRunner,
  model: Model,
  analysis: Analysis,
): Promise<TestsReport> {
  const fixed = session.container.app;
  const coveredBy = await trials.showingFix(fixed);
  if (coveredBy.length) return { coveredBy, summary: '', written: [] };
  const tests = [...fixed.keys()].filter((path) => session.bench.host.scope.isTest(path));
  const summary = await (
    await tester(session, trials, 'test writer', model, {
      'The analysis': analysisText(analysis),
      'The fix, which is in place': await diffOf(session, fixed),
      "The suite's files": someOf(tests, 100),
    })
  )();
  return { coveredBy, summary, written: changedPaths(fixed, session.container.app) };
}

/** The tests are still blocked if one of `findings` says so. */
export async function runTestAudit(
  session: SolverSession,
  trials: SolverTestRunner,
  model: Model,
): Promise<AuditReport> {
  const rewrites: AuditReport['rewrites'] = [];
  let rewrite: Awaited<ReturnType<typeof tester>> | undefined;
  for (;;) {
    const findings = auditTests(session.bench.host, session.container.app);
    const blocking = findings.filter(({ blocks }) => blocks);
    if (!blocking.length || rewrites.length === REWRITES) return { findings, rewrites };
    const found = findingLines(blocking).join('\n');
    const again = rewrites.push(blocking) > 1 ? `The audit still blocks:\n${found}` : undefined;
    rewrite ??= await tester(session, trials, 'test rewriter', model, {
      'The fix and its tests, which are in place': await diffOf(session, session.container.app),
      'What the audit blocks': found,
    });
    await rewrite(again);
  }
}

/** A conversation whose changes last only in tests. Each call of the answer ends with what the model says of them. */
async function tester(
  session: SolverSession,
  trials: SolverTestRunner,
  role: AgentRole,
  model: Model,
  sections: Record<string, string>,
) {
  const { container } = session;
  const { scope } = session.bench.host;
  const source = filterTree(container.app, (path) => !scope.isTest(path));
  const withTests = (): Tree =>
    new Map([...source, ...filterTree(container.app, (path) => scope.isTest(path))]);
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
    const undone = changedPaths(withTests(), container.app);
    await container.become(withTests());
    await session.journalEdit(container.app);
    return { text: undone.length ? `Taken, less your changes to ${someOf(undone)}.` : 'Taken.', done: true };
  }

  const tools = [
    container.bash(() => session.journalEdit(container.app)),
    tool(
      'run_tests',
      'Runs the suite with your tests on fresh copies, without the fix and with it.',
      {},
      () => withWork(container, tryOut),
    ),
    tool('submit', 'Hands in the tests.', { summary: z.string() }, ({ summary }) =>
      withWork(container, () => take(summary)),
    ),
  ];
  const work = await session.converse({ role, model, task: session.taskText(model, sections), tools });
  return (message?: string) => work(message).then(() => said);
}
