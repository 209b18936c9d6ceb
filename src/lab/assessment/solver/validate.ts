// The validation stage. A model says how to run each step of the plan, and the lab runs the steps and records the
// results itself.
import { z } from 'zod';
import {
  Priority,
  type Analysis,
  type AuditReport,
  type Validation,
  type ValidationStep,
} from '../../../contract/fix.ts';
import { testLabel } from '../../../contract/host.ts';
import type { Model, SolverSession } from '../../agents/index.ts';
import { runOnce, someOf, type Checkpoints, type Tree } from '../../core/index.ts';
import { rateConfidence } from './confidence.ts';
import { diffFromBuggy, readAndReport } from './reading.ts';
import { analysisText } from './report-text.ts';
import type { SolverTestRunner, TestOutcome } from './test-runner.ts';

const StepMethod = z.object({
  step: z.int().describe("The step's number in the plan"),
  how: z.enum(['suite', 'command', 'manual']),
  with: z
    .string()
    .trim()
    .min(1)
    .max(20_000)
    .regex(/^[^\0]*$/)
    .describe("For suite: the test's title. For command: the command. For manual: what a person must do"),
});

type PlannedStep = Pick<ValidationStep, 'priority' | 'check' | 'how'> & { with?: string };
type StepResult = Pick<ValidationStep, 'result' | 'failedBefore' | 'detail'>;

const notRun = (detail: string): StepResult => ({ result: 'not_run', failedBefore: false, detail });

interface ValidationInputs {
  analysis: Analysis;
  audit: AuditReport;
  /** The case's own checks. A solver in an evaluation has none. */
  checks?: Tree;
  checkpoints: Checkpoints;
}

export async function validate(
  session: SolverSession,
  runner: SolverTestRunner,
  model: Model,
  inputs: ValidationInputs,
): Promise<Validation> {
  const { analysis, audit, checks, checkpoints } = inputs;
  const app = session.container.app;
  const { ways } = await runOnce(checkpoints, 'ways', async () =>
    readAndReport(session, {
      role: 'validator',
      model,
      schema: z.object({ ways: z.array(StepMethod) }),
      sections: {
        'The analysis': analysisText(analysis),
        'The change, which is in place': await diffFromBuggy(session, app),
      },
      fault: ({ ways }) =>
        ways.length === analysis.plan.length &&
        analysis.plan.every((_, at) => ways.some(({ step }) => step === at + 1))
          ? undefined
          : `give one way for each of the steps 1 to ${analysis.plan.length}.`,
    }),
  );
  const planned: PlannedStep[] = [
    { priority: 'P1', check: 'The whole suite passes', how: 'suite' },
    ...(checks ? [{ priority: 'P1', check: "The case's checks pass", how: 'checks' } as const] : []),
    ...analysis.plan.map((step, at) => ({
      how: 'manual' as const,
      ...ways.find((way) => way.step === at + 1),
      ...step,
    })),
  ];

  async function beforeAndAfter(tryOn: (tree: Tree) => Promise<TestOutcome>): Promise<StepResult> {
    const { passed, detail } = await tryOn(app);
    const failedBefore = passed && (await tryOn(runner.unfixed(app))).failed;
    return { result: passed ? 'passed' : 'failed', failedBefore, detail };
  }
  async function wholeSuite(): Promise<StepResult> {
    const { passed, detail } = await runner.suite(app);
    if (!passed) return { result: 'failed', failedBefore: false, detail };
    // Also run the original tests: one that the fix breaks may have been edited to agree with the fix.
    const old = runner.withOldTests(app);
    const before = old && (await runner.suite(old));
    if (before && !before.passed)
      return {
        result: 'failed',
        failedBefore: false,
        detail: `It passes only with the changes to its tests. Without them: ${before.detail}`,
      };
    return { result: 'passed', failedBefore: (await runner.showingFix(app)).length > 0, detail };
  }
  async function inSuite(title: string): Promise<StepResult> {
    const { tests } = await runner.suite(app);
    const showing = await runner.showingFix(app);
    const named = tests.filter((test) => test.title === title || testLabel(test) === title);
    const ran = named.filter(({ outcome }) => outcome !== 'skipped');
    if (!ran.length) return notRun(`The suite ran no test named "${title}".`);
    return {
      result: ran.every(({ outcome }) => outcome === 'passed') ? 'passed' : 'failed',
      failedBefore: ran.some((test) => showing.includes(testLabel(test))),
      detail: someOf(ran.map(testLabel)),
    };
  }
  function run({ how, with: given }: PlannedStep): Promise<StepResult> | StepResult {
    if (how === 'suite') return given ? inSuite(given) : wholeSuite();
    if (how === 'checks' && checks) return beforeAndAfter((tree) => runner.checks(tree, checks));
    if (how === 'command' && given) return beforeAndAfter((tree) => runner.command(tree, given));
    return notRun(given ?? '');
  }

  const steps: ValidationStep[] = [];
  for (const priority of Priority.options) {
    const hasP1Failed = steps.some((step) => step.priority === 'P1' && step.result === 'failed');
    for (const step of planned.filter((each) => each.priority === priority)) {
      const found =
        hasP1Failed && step.how !== 'manual' ? notRun('A step of priority P1 has failed.') : await run(step);
      const command = step.how === 'command' ? step.with : undefined;
      steps.push({ priority, check: step.check, how: step.how, command, ...found });
    }
  }
  return { steps, ...rateConfidence(steps, audit.findings, analysis.risk) };
}
