// The `fix` command: runs the pipeline on a case or a reproduced bug.
import { join } from 'node:path';
import { FixStage, type FixRun, type StageModels } from '../../../contract/fix.ts';
import { toMicros } from '../../../contract/money.ts';
import {
  engineForAgents,
  modelIdentity,
  msUsedBefore,
  nameEnding,
  noteResumption,
  RESUMABLE_ENDINGS,
  SolverSession,
  spentBy,
  stepsUsedBefore,
  withTimeJournal,
} from '../../agents/index.ts';
import {
  cappedWork,
  filterTree,
  InputError,
  keyOf,
  MachineError,
  makePatch,
  openCheckpoints,
  treeId,
  treeOf,
  claimWork,
  type Lab,
  type RunningJob,
  type Tree,
  type WantedWork,
} from '../../core/index.ts';
import {
  prepareBench,
  RunFailure,
  specFiles,
  type RunOptions,
  type SandboxChoice,
} from '../../engine/index.ts';
import { reportText, runningGuide } from '../../proof/index.ts';
import {
  findCase,
  hasBug,
  HOST_FILE,
  hostOf,
  hostOfCase,
  markedPatch,
  plantedTree,
  readCase,
} from '../../source/index.ts';
import { Pipeline, pipelineModels } from './pipeline.ts';
import { STAGE_TITLES, stageReportTexts } from './report-text.ts';
import { chooseResultFolder, writeResultFolder } from './result-folder.ts';

export interface FixOptions extends RunOptions {
  model: string;
  stages: StageModels;
  budgetUsd: number;
  steps: number;
  minutes: number;
  out?: string;
  /** The default folder, to which a number is added if it is taken. By default it is named after the case. */
  stem?: string;
  /** Starts anew, even if the same fix is unfinished. */
  fresh?: boolean;
}

const LANE = 'pipeline';

/** If the same fix is unfinished, this resumes it, and the stages that it finished are not paid for again. */
export async function runFixPipeline(lab: Lab, reference: string, options: FixOptions): Promise<FixRun> {
  const place = await findCase(lab, reference);
  const kase = await readCase(place.dir);
  const host = await hostOfCase(lab, place);
  if (!kase.file.pinned && !(await hasBug(place.dir)))
    throw new InputError(
      `${place.name} has no bug to fix yet. Make one with \`bugwalk capture\`, or finish \`bugwalk reproduce\`.`,
    );
  const report = reportText(kase);
  if (!report.trim())
    throw new InputError(
      `${join(place.dir, 'report.md')} is missing or empty. Write there what a user would report.`,
    );
  const buggy = hostOf(await plantedTree(lab, place.dir, host), Buffer.from(host.text), HOST_FILE);
  const stageModels = await pipelineModels(lab, options.model, options.stages);
  const checks = specFiles(kase.checks).length ? kase.checks : undefined;
  const { steps, minutes, out, stem = `${place.name}-fix`, fresh } = options;
  const identities = FixStage.options.map((stage) => modelIdentity(stageModels[stage]));
  const inputs = [place.dir, host.id, buggy.id, report, checks && treeId(checks)];
  const jobCap = toMicros(options.budgetUsd);
  const work: WantedWork = {
    kind: 'fix',
    // The budget and the folder may change between the jobs.
    key: keyOf(inputs, identities, steps, minutes),
    fresh,
    ...cappedWork<FixRun>(
      { out, caps: [jobCap] },
      {
        isFinished: ({ outcome }) => !RESUMABLE_ENDINGS.some((ending) => ending === outcome),
        isOutOfBudget: ({ outcome }) => outcome === 'spend_cap',
      },
    ),
  };

  async function run(job: RunningJob, sandbox: SandboxChoice, wanted: string) {
    await noteResumption(job, 'fix');
    const prepared = await prepareBench(job, host, sandbox, { jobs: options.jobs }).catch(
      (error: unknown) => {
        if (!(error instanceof RunFailure)) throw error;
        throw new MachineError(`The host's suite does not run, so no fix can be validated. ${error.message}`);
      },
    );
    const bench = { ...prepared, host: buggy, job: withTimeJournal(job, () => session.clock.elapsedMs) };
    const session: SolverSession = new SolverSession({
      name: LANE,
      bench,
      report,
      runningGuide: runningGuide(buggy.file, { isCollected: true }),
      caps: { jobCap },
      steps,
      stepsUsed: await stepsUsedBefore(job, LANE),
      minutes,
      msUsed: await msUsedBefore(job),
    });
    const pipeline = new Pipeline(session, stageModels, { checks, checkpoints: await openCheckpoints(job) });

    job.emit({ type: 'lane_started', lane: LANE });
    let end: Pick<FixRun, 'outcome' | 'message'>;
    try {
      end = await pipeline.run();
      job.assertUnbroken();
    } catch (error) {
      const { ending, message } = nameEnding(session.causeOf(error));
      end = { outcome: ending, message };
    } finally {
      await session.close();
    }
    job.emit({ type: 'lane_ended', lane: LANE, ending: end.outcome, message: end.message });

    const models = Object.fromEntries(
      FixStage.options.map((stage) => [stage, stageModels[stage].name]),
    ) as FixRun['models'];
    const result = {
      ...end,
      passes: pipeline.passes,
      models,
      ...(await spentBy(job)),
      ...(job.resumedJobs?.length && { resumedJobs: [...job.resumedJobs] }),
    };
    const files = treeOf({
      ...(await makeResultPatches(buggy.tree, pipeline.app ?? buggy.tree, (path) => host.scope.isTest(path))),
      'report.json': `${JSON.stringify(result, null, 2)}\n`,
      'report.md': reportMarkdown(kase.file.title, result),
    });
    const dir = await writeResultFolder(job, wanted, files);
    return { ...result, dir, files: [...files.keys()].map((name) => join(dir, name)) };
  }

  return claimWork(lab, { ...work, signal: options.signal }, async ({ earlier, start }) => {
    const wanted = await chooseResultFolder(lab, earlier?.jobs.map(({ id }) => id) ?? [], { out, stem });
    const sandbox = { engine: await engineForAgents(options), trusted: place.origin !== 'imported' };
    return start(place.dir, options, (job) => run(job, sandbox, wanted));
  });
}

/**
 * Returns fix.patch and tests.patch. Each applies to the buggy tree with or without the other. An empty patch is
 * left out.
 */
async function makeResultPatches(
  buggy: Tree,
  app: Tree,
  isTest: (path: string) => boolean,
): Promise<Record<string, Buffer>> {
  const part = (keep: (path: string) => boolean) => makePatch(filterTree(buggy, keep), filterTree(app, keep));
  const patches = { 'fix.patch': await part((path) => !isTest(path)), 'tests.patch': await part(isTest) };
  return Object.fromEntries(
    Object.entries(patches).flatMap(([name, patch]) => (patch.length ? [[name, markedPatch(patch)]] : [])),
  );
}

function reportMarkdown(
  title: string,
  { outcome, message, passes, models }: Omit<FixRun, 'dir' | 'files'>,
): string {
  const sections = passes.flatMap((pass, at) =>
    FixStage.options.flatMap((stage) => {
      const text = stageReportTexts(pass)[stage];
      return text
        ? [`## ${passes.length > 1 ? `Pass ${at + 1}: ` : ''}${STAGE_TITLES[stage]} (${models[stage]})`, text]
        : [];
    }),
  );
  return `${[`# ${title}`, `${outcome}: ${message}`, ...sections].join('\n\n')}\n`;
}
