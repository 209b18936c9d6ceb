// Six stages from a report to a reviewed fix.
import { FixStage, type FixOutcome, type PipelinePass, type StageModels } from '../../../contract/fix.ts';
import { findModel, journalReport, type Model, type SolverSession } from '../../agents/index.ts';
import type { Store, Tree } from '../../core/index.ts';
import { mend, TRIES } from './mend.ts';
import { analyse, review, type RefusedFix } from './reading.ts';
import { REWRITES, runTestAudit, writeTests } from './testing.ts';
import { SolverTestRunner } from './trials.ts';
import { validate } from './validate.ts';
import { findingLines, reportsOf, TITLES } from './words.ts';

/** Times that a review may send the work back to the analysis. */
const RETURNS = 3;

export type PipelineModels = Record<FixStage, Model>;

export async function pipelineModels(
  store: Store,
  model: string,
  stages: StageModels,
): Promise<PipelineModels> {
  const models = FixStage.options.map(async (stage) => [
    stage,
    await findModel(store, stages[stage] ?? model),
  ]);
  return Object.fromEntries(await Promise.all(models)) as PipelineModels;
}

interface End {
  outcome: FixOutcome;
  message: string;
}

/** Its fields hold what was done so far, also when a cap or a fault ends `run`. */
export class Pipeline {
  readonly passes: PipelinePass[] = [];
  /** The app with the newest fix that the fixer handed in, and its tests. Before the first, its edit so far. */
  app: Tree | undefined;
  private readonly trials: SolverTestRunner;

  constructor(
    private readonly session: SolverSession,
    private readonly models: PipelineModels,
    /** The case's own checks, which the validation then runs. A solver has none. */
    private readonly checks?: Tree,
  ) {
    this.trials = new SolverTestRunner(session);
  }

  async run(): Promise<End> {
    for (const refused: RefusedFix[] = []; ;) {
      const pass: PipelinePass = {};
      this.passes.push(pass);
      const end = await this.take(pass, refused);
      if (end) return end;
      if (refused.length === RETURNS)
        return {
          outcome: 'out_of_tries',
          message: `The review sent the fix back ${RETURNS} times, and refused it once more: ${pass.review?.feedback}`,
        };
      refused.push({ pass, app: this.session.container.app });
      await this.session.container.become(this.session.buggy.tree);
    }
  }

  /** Nothing, if the review refuses. */
  private async take(pass: PipelinePass, refused: RefusedFix[]): Promise<End | undefined> {
    const { session, trials, models, checks } = this;
    const stage = async <Name extends FixStage>(
      name: Name,
      work: (model: Model) => Promise<Required<PipelinePass>[Name]>,
    ) => {
      session.job.emit({ type: 'lane_stage', lane: session.name, try: this.passes.length, stage: name });
      const report = (pass[name] = await work(models[name]));
      if (pass.fix?.changed.length) this.app = session.container.app;
      await journalReport(session.bench.job, session.name, TITLES[name], reportsOf(pass)[name] ?? '');
      return report;
    };

    const analysis = await stage('analyse', (model) => analyse(session, model, refused));
    const { tries } = await stage('fix', (model) =>
      // A limit may end the first fixer before it hands in, and its edit is paid for.
      mend(session, trials, model, analysis).finally(() => (this.app ??= session.container.app)),
    );
    const faults = tries.at(-1) ?? [];
    if (faults.length)
      return {
        outcome: 'out_of_tries',
        message: [`The fix was refused in all ${TRIES} tries.`, ...faults].join('\n'),
      };

    await stage('tests', (model) => writeTests(session, trials, model, analysis));
    const audited = await stage('audit', (model) => runTestAudit(session, trials, model));
    const blocking = findingLines(audited.findings.filter(({ blocks }) => blocks));
    if (blocking.length)
      return {
        outcome: 'blocked',
        message: [`After ${REWRITES} rewrites, the tests still mock the code under test.`, ...blocking].join(
          '\n',
        ),
      };

    const { confidence, because, manual } = await stage('validate', (model) =>
      validate(session, trials, model, { analysis, audit: audited, checks }),
    );
    if ((await stage('review', (model) => review(session, model, pass))).verdict === 'refuse')
      return undefined;
    return manual.length
      ? {
          outcome: 'manual_test',
          message: ['The review approves, and a person has to test the fix.', ...because, ...manual].join(
            '\n',
          ),
        }
      : { outcome: 'approved', message: `The review approves, and confidence is ${confidence}.` };
  }
}
