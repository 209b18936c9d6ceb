// The pipeline on its own, on a case or a reproduced bug.
import { join } from 'node:path';
import { FixStage, type FixRun, type StageModels } from '../../../contract/fix.ts';
import { toMicros } from '../../../contract/money.ts';
import { engineForAgents, nameEnding, SolverSession, spentBy } from '../../agents/index.ts';
import {
  fillFolder,
  filterTree,
  freeName,
  InputError,
  MachineError,
  makePatch,
  outFolder,
  runJob,
  treeOf,
  withFolderOrSibling,
  type Lab,
  type Tree,
} from '../../core/index.ts';
import { prepareBench, RunFailure, specFiles, type RunOptions } from '../../engine/index.ts';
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
import { reportsOf, TITLES } from './words.ts';

export interface FixOptions extends RunOptions {
  model: string;
  stages: StageModels;
  budgetUsd: number;
  steps: number;
  minutes: number;
  out?: string;
}

const LANE = 'pipeline';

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
  const wanted = await outFolder(options.out ?? freeName(`${place.name}-fix`));
  const sandbox = { engine: await engineForAgents(options), trusted: place.origin !== 'imported' };

  return runJob(lab, { kind: 'fix', subject: place.dir }, options, async (job) => {
    const prepared = await prepareBench(job, host, sandbox, { jobs: options.jobs }).catch(
      (error: unknown) => {
        if (!(error instanceof RunFailure)) throw error;
        throw new MachineError(`The host's suite does not run, so no fix can be validated. ${error.message}`);
      },
    );
    const bench = { ...prepared, host: buggy };
    const caps = { jobCap: toMicros(options.budgetUsd) };
    const session = new SolverSession({
      name: LANE,
      bench,
      report,
      runningGuide: runningGuide(buggy.file, { isCollected: true }),
      caps,
      steps: options.steps,
      minutes: options.minutes,
    });
    const pipeline = new Pipeline(
      session,
      stageModels,
      specFiles(kase.checks).length ? kase.checks : undefined,
    );

    job.emit({ type: 'lane_started', lane: LANE });
    let end: Pick<FixRun, 'outcome' | 'message'>;
    try {
      await session.open();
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
    const result = { ...end, passes: pipeline.passes, models, ...(await spentBy(job)) };
    const files = treeOf({
      ...(await patchesOf(buggy.tree, pipeline.app ?? buggy.tree, (path) => host.scope.isTest(path))),
      'report.json': `${JSON.stringify(result, null, 2)}\n`,
      'report.md': pageOf(kase.file.title, result),
    });
    // Another run on the same case may have ended first.
    const dir = await withFolderOrSibling(wanted, (free) => fillFolder(free, files));
    return { ...result, dir, files: [...files.keys()].map((name) => join(dir, name)) };
  });
}

/** Each applies to the buggy tree, with or without the other. An empty one is left out. */
async function patchesOf(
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

function pageOf(title: string, { outcome, message, passes, models }: Omit<FixRun, 'dir' | 'files'>): string {
  const sections = passes.flatMap((pass, at) =>
    FixStage.options.flatMap((stage) => {
      const text = reportsOf(pass)[stage];
      return text
        ? [`## ${passes.length > 1 ? `Pass ${at + 1}: ` : ''}${TITLES[stage]} (${models[stage]})`, text]
        : [];
    }),
  );
  return `${[`# ${title}`, `${outcome}: ${message}`, ...sections].join('\n\n')}\n`;
}
