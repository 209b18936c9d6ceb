// Six stages from a report to a reviewed fix.
import { FixStage, type FixOutcome, type PipelinePass, type StageModels } from '../../../contract/fix.ts';
import { findModel, journalReport, type Model, type SolverSession } from '../../agents/index.ts';
import {
  NO_CHECKPOINTS,
  scopedCheckpoints,
  type Checkpoints,
  type Store,
  type Tree,
} from '../../core/index.ts';
import { FIXER_FILES, MAX_FIX_TRIES, runFixStage } from './fix-stage.ts';
import { analyse, review, type RefusedFix } from './reading.ts';
import { findingLines, STAGE_TITLES, stageReportTexts } from './report-text.ts';
import { SolverTestRunner } from './test-runner.ts';
import { MAX_TEST_REWRITES, runTestAudit, writeTests } from './testing.ts';
import { validate } from './validate.ts';

/** How many times a review may send the work back to the analysis. */
const MAX_REVIEW_RETURNS = 3;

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

interface PipelineEnd {
  outcome: FixOutcome;
  message: string;
}

export interface PipelineOptions {
  /** The case's own checks, which the validation then runs. A solver in an evaluation has none. */
  checks?: Tree;
  /** Finished stages are saved here, and are not run again. */
  checkpoints?: Checkpoints;
}

/** A stage's report, and the app as the stage left it. */
interface FinishedStage<Name extends FixStage> {
  report: Required<PipelinePass>[Name];
  app: Tree;
}

/** The public fields hold the work so far, even if a cap or a fault ends `run`. */
export class Pipeline {
  readonly passes: PipelinePass[] = [];
  /** The app with the newest submitted fix and its tests. If no fix was submitted, the fixer's edit so far. */
  app: Tree | undefined;
  private readonly runner: SolverTestRunner;
  /** The app that the next stage starts from. */
  private nextApp: Tree;
  /** Whether the container lacks `nextApp`, after a refused fix or a stage that an earlier job ran. */
  private isContainerStale = false;

  constructor(
    private readonly session: SolverSession,
    private readonly models: PipelineModels,
    private readonly options: PipelineOptions = {},
  ) {
    this.runner = new SolverTestRunner(session);
    this.nextApp = session.buggy.tree;
  }

  async run(): Promise<PipelineEnd> {
    for (const refused: RefusedFix[] = []; ;) {
      const pass: PipelinePass = {};
      this.passes.push(pass);
      const end = await this.runPass(pass, refused);
      if (end) return end;
      if (refused.length === MAX_REVIEW_RETURNS)
        return {
          outcome: 'out_of_tries',
          message: `The review sent the fix back ${MAX_REVIEW_RETURNS} times, and refused it once more: ${pass.review?.feedback}`,
        };
      refused.push({ pass, app: this.nextApp });
      this.nextApp = this.session.buggy.tree;
      this.isContainerStale = true;
    }
  }

  private stageCheckpoints(name: FixStage): Checkpoints {
    return scopedCheckpoints(
      this.options.checkpoints ?? NO_CHECKPOINTS,
      `pass ${this.passes.length} ${name}`,
    );
  }

  /** Runs a stage, or takes its result from an earlier job, and adds its report to the pass. */
  private async runStage<Name extends FixStage>(
    pass: PipelinePass,
    name: Name,
    work: (model: Model, checkpoints: Checkpoints) => Promise<Required<PipelinePass>[Name]>,
  ): Promise<Required<PipelinePass>[Name]> {
    const { session, models } = this;
    const { job, container } = session;
    const number = this.passes.length;
    const checkpoints = this.stageCheckpoints(name);

    let finished = await checkpoints.load<FinishedStage<Name>>('finished');
    if (finished) {
      this.isContainerStale = true;
      job.note(`${STAGE_TITLES[name]}${number > 1 ? `, pass ${number}` : ''}: kept from an earlier job.`);
      await session.journalEdit(finished.app);
    } else {
      await session.open();
      if (this.isContainerStale) await container.setApp(this.nextApp);
      this.isContainerStale = false;
      job.emit({ type: 'lane_stage', lane: session.name, try: number, stage: name });
      finished = { report: await work(models[name], checkpoints), app: container.app };
      await checkpoints.save('finished', finished);
    }

    pass[name] = finished.report;
    this.nextApp = finished.app;
    if (pass.fix?.changed.length) this.app = finished.app;
    await journalReport(job, session.name, STAGE_TITLES[name], stageReportTexts(pass)[name] ?? '');
    return finished.report;
  }

  /** Takes the work through all stages once. Returns undefined if the review refuses the fix. */
  private async runPass(pass: PipelinePass, refused: RefusedFix[]): Promise<PipelineEnd | undefined> {
    const { session, runner } = this;
    const { checks } = this.options;

    const analysis = await this.runStage(pass, 'analyse', (model) => analyse(session, model, refused));
    const { tries } = await this.runStage(pass, 'fix', (model, checkpoints) =>
      runFixStage(session, runner, model, analysis, checkpoints),
    ).finally(async () => {
      // The first fixer may be stopped before it submits, or before an earlier job's edit is back in its container.
      // That edit is paid for, so it is kept.
      this.app ??= (await this.stageCheckpoints('fix').load<Tree>(FIXER_FILES)) ?? session.container.app;
    });
    const faults = tries.at(-1) ?? [];
    if (faults.length)
      return {
        outcome: 'out_of_tries',
        message: [`The fix was refused in all ${MAX_FIX_TRIES} tries.`, ...faults].join('\n'),
      };

    await this.runStage(pass, 'tests', (model) => writeTests(session, runner, model, analysis));
    const audited = await this.runStage(pass, 'audit', (model) => runTestAudit(session, runner, model));
    const blocking = findingLines(audited.findings.filter(({ blocks }) => blocks));
    if (blocking.length)
      return {
        outcome: 'blocked',
        message: [
          `After ${MAX_TEST_REWRITES} rewrites, the tests still mock the code under test.`,
          ...blocking,
        ].join('\n'),
      };

    const { confidence, because, manual } = await this.runStage(pass, 'validate', (model, checkpoints) =>
      validate(session, runner, model, { analysis, audit: audited, checks, checkpoints }),
    );
    if ((await this.runStage(pass, 'review', (model) => review(session, model, pass))).verdict === 'refuse')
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
