import { join } from 'node:path';
import type { Check } from '../../../contract/case.ts';
import type { Try, TryStage } from '../../../contract/race.ts';
import type { Profile } from '../../../contract/verdict.ts';
import { copyName, LaneEnded, type AgentWork } from '../../agents/index.ts';
import { makePatch, runOnce, treeFile, writeFolder, type Tree } from '../../core/index.ts';
import { CopyFailure, lastLines, lintTree, newLintErrors, type LintRun } from '../../engine/index.ts';
import { reportOf } from '../../proof/index.ts';
import { caseOf, type Case } from '../../source/index.ts';
import { caseWithRecord, wasRecordUnsteady } from './add-record.ts';
import { admit, type Admitter } from './admit.ts';
import { changeCoverage } from './change-coverage.ts';
import { Disputes } from './disputes.ts';
import { draft } from './draft.ts';
import { buggySource, type Lane, type LaneContext } from './lane.ts';
import { Probes } from './probes.ts';
import { noticesBug, scoreChecks, type TryEvidence } from './score.ts';
import { symptomQuestion } from './symptom.ts';

/** What all lanes of a race share. */
export interface RaceContext extends Admitter {
  /** How the delivered case.yaml names its host. */
  hostReference: string;
  cleanLint: LintRun[];
}

/** A case that passed admission, and the job that showed it. */
export interface Admitted {
  kase: Case;
  buggy: Tree;
  job: string;
}

type Reasons = Try['reasons'];

/** The state of the try that is running. */
interface RunningTry extends Pick<Try, 'number' | 'stage' | 'warnings' | 'dir'> {
  evidence: TryEvidence;
  admitted?: Admitted;
}

/** Takes one lane's submissions through the stages, cheapest first. */
export class Tries {
  private probes: Probes | undefined;
  private readonly disputes: Disputes;

  constructor(
    private readonly race: RaceContext,
    private readonly context: LaneContext,
    private readonly lane: Lane,
    /** Where each try's files are kept. */
    private readonly dir: string,
    /** The tries that have ended, starting with those of earlier jobs. */
    readonly done: Try[],
  ) {
    this.disputes = new Disputes(context, lane);
  }

  /** Returns the submission whose try was still running when an earlier job stopped. */
  interruptedSubmission(): Promise<AgentWork | undefined> {
    return this.context.checkpoints.load(`try ${this.done.length + 1} submission`);
  }

  async run(work: AgentWork): Promise<{ tried: Try; admitted?: Admitted }> {
    const startedAt = Date.now();
    const number = this.done.length + 1;
    await this.context.checkpoints.save(`try ${number} submission`, work);
    const attempt: RunningTry = {
      number,
      stage: 'cheap tests',
      warnings: [],
      dir: join(this.dir, `try-${number}`),
      evidence: {},
    };
    const reasons = await this.runStages(attempt, work);
    const { evidence, admitted, ...rest } = attempt;
    const tried = {
      ...rest,
      accepted: !!admitted,
      reasons,
      score: scoreChecks(evidence),
      ms: Date.now() - startedAt,
    };
    this.done.push(tried);
    this.context.bench.job.emit({ type: 'try_ended', lane: this.context.name, ...tried });
    return { tried, admitted };
  }

  async close(): Promise<void> {
    await this.probes?.close();
    this.probes = undefined;
  }

  private async runStages(attempt: RunningTry, work: AgentWork): Promise<Reasons> {
    const { race, context, lane } = this;
    const { evidence, dir } = attempt;
    const buggy = work.edit.tree;

    this.enterStage(attempt, 'cheap tests');
    const { kase, files, reasons, warnings } = await draft(
      work,
      context.spec,
      context.bench.host,
      race.hostReference,
    );
    attempt.warnings.push(...warnings);
    await writeFolder(dir, files);
    if (!kase || reasons.length) return reasons;
    const lintReasons = await this.lint(buggy);
    if (lintReasons.length) return lintReasons;

    const quick = await this.qualify(attempt, kase, 'quick');
    const onClean = quick.ran?.find(({ spec }) => spec.id === 'clean')?.recordings[0]?.checks ?? [];
    if (onClean.length) evidence.roundMs = onClean.reduce((sum, { ms }) => sum + ms, 0);
    const ranWithBug = quick.ran?.some(({ spec, rounds }) => spec.state === 'buggy' && rounds.length);
    if (ranWithBug && !noticesBug(evidence))
      evidence.reach = await changeCoverage(context, buggy, kase.checks);
    if (!quick.checks || quick.result.verdict !== 'qualified') return quick.result.reasons;

    this.enterStage(attempt, 'symptom');
    const question = await symptomQuestion(context, quick.checks, quick.ran ?? []);
    const { yes, reason } = await runOnce(context.checkpoints, `try ${attempt.number} symptom`, () =>
      lane.referee(question),
    );
    if (!yes)
      return [
        {
          code: 'wrong_symptom',
          message: `What the checks show is not the bug that was asked for. ${reason}`,
        },
      ];

    // A probe that breaks only in admission is flaky. The author is not at fault, so a second set is written.
    for (let set = 1; set <= 2; set++) {
      const found = await this.probeAndAdmit(attempt, set, kase, buggy, quick.checks);
      if (!found.some(({ code }) => code === 'probe_broken')) return found;
      await Probes.forget(context);
      await this.close();
    }
    throw new LaneEnded('no_probes', 'Two sets of probes broke in admission. The author is not at fault.');
  }

  private async probeAndAdmit(
    attempt: RunningTry,
    set: number,
    kase: Case,
    buggy: Tree,
    checks: Check[],
  ): Promise<Reasons> {
    const { evidence, dir } = attempt;
    this.enterStage(attempt, 'probes');
    const probed = await runOnce(this.context.checkpoints, `try ${attempt.number} probes ${set}`, async () =>
      (await this.probesFor(kase, buggy)).test(kase, checks),
    );
    attempt.warnings.push(...probed.warnings);
    evidence.probes = { all: probed.probes.length, right: probed.probes.length - probed.reasons.length };
    const filesWithProbes = new Map(kase.files);
    for (const { id, tree } of probed.probes)
      filesWithProbes.set(`probes/${id}.patch`, treeFile(await makePatch(buggy, tree)));
    await writeFolder(dir, filesWithProbes);
    if (probed.reasons.length) return probed.reasons;

    return this.admitWithRecord(attempt, caseOf(filesWithProbes, dir), buggy);
  }

  private async admitWithRecord(attempt: RunningTry, probed: Case, buggy: Tree): Promise<Reasons> {
    for (const seed of ['1', '2']) {
      const kase = await caseWithRecord(this.context.bench, probed, attempt.dir, {
        seed,
        jobs: this.race.jobs,
      });
      await writeFolder(attempt.dir, kase.files);
      const proved = await this.qualify(attempt, kase, 'admission');
      if (wasRecordUnsteady(proved)) continue;
      if (proved.result.verdict === 'qualified') attempt.admitted = { kase, buggy, job: proved.result.job };
      return proved.result.reasons;
    }
    throw new LaneEnded(
      'lab_fault',
      'Right code differed from two records of its own answers. The author is not at fault.',
    );
  }

  private enterStage(attempt: RunningTry, stage: TryStage, job?: string): void {
    attempt.stage = stage;
    this.context.bench.job.emit({
      type: 'lane_stage',
      lane: this.context.name,
      try: attempt.number,
      stage,
      job,
    });
  }

  private async qualify(attempt: RunningTry, kase: Case, profile: Profile): ReturnType<typeof admit> {
    const onStart = (job: string) => this.enterStage(attempt, profile, job);
    const proved = await admit(this.race, this.context, { kase, dir: attempt.dir, profile, onStart });
    Object.assign(attempt.evidence, { file: kase.file, checks: proved.checks, ran: proved.ran });
    return proved;
  }

  private async lint(buggy: Tree): Promise<Reasons> {
    const { context, race } = this;
    const runs = await lintTree(
      context.bench,
      copyName(context, 'lint'),
      buggySource(buggy),
      race.jobs,
    ).catch((error: unknown) => {
      // The quick qualification says why it does not build.
      if (error instanceof CopyFailure) return [];
      throw error;
    });
    return newLintErrors(race.cleanLint, runs).map(({ command, lines }) => ({
      code: 'new_lint_error',
      message: `\`${command}\` finds an error that clean code does not have. Leave the code as its author would.${lastLines(lines.join('\n'), 20)}`,
    }));
  }

  /**
   * Reuses the probes while the bug and the report stay the same. The report matters because a stub fakes its
   * example.
   */
  private async probesFor(kase: Case, buggy: Tree): Promise<Probes> {
    const bug = {
      source: buggySource(buggy),
      patch: String(kase.files.get('bug.patch')?.bytes),
      report: reportOf({ caseFiles: kase.files }),
    };
    if (this.probes?.bug.patch !== bug.patch || this.probes.bug.report !== bug.report) await this.close();
    return (this.probes ??= await Probes.open(this.context, this.lane, this.disputes, bug));
  }
}
