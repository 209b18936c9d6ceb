import { realpath } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, delimiter, join, resolve } from 'node:path';
import {
  HarnessVerdict,
  type HarnessEvaluation,
  type HarnessSettings,
  type ScoredHarness,
} from '../../../contract/harness.ts';
import {
  expandHome,
  inFolder,
  InputError,
  isFolder,
  MachineError,
  requireWritable,
  runJob,
  sha256,
  whileWriting,
  withLease,
  writeAtomic,
  type JobOptions,
  type Lab,
  type RunningJob,
} from '../../core/index.ts';
import {
  cacheDir,
  LocalSandbox,
  makeTempFolder,
  onCore,
  userPath,
  withLayerHolds,
} from '../../engine/index.ts';
import { findHarnesses, type FuzzHarness } from './find.ts';
import { judgeHarness } from './judge.ts';
import { measureHarness } from './measure.ts';
import { mirror } from './mirror.ts';
import { resultFiles } from './result-files.ts';
import { markdownSummary } from './summary.ts';

/** Scores a project's fuzz harnesses, each in its own copy, and writes the JSON result and the Markdown summary. */
export async function scoreHarnesses(
  lab: Lab,
  { targets, trialSeconds, ...given }: HarnessSettings,
  options: JobOptions = {},
): Promise<HarnessEvaluation> {
  if (process.platform === 'win32')
    throw new MachineError('Scoring harnesses needs Linux or macOS. On Windows, run Bugwalk inside WSL.');
  if (!(await isFolder(given.project)))
    throw new InputError(`${resolve(given.project)} is not a folder. Give the project's folder.`);
  const project = await realpath(given.project);
  const out = resolve(expandHome(given.out ?? project));
  await requireWritable(out);
  const [json, markdown] = await resultFiles(out);
  const found = await findHarnesses(project, targets);

  return runJob(lab, { kind: 'harness', subject: project }, options, async (job) => {
    found.warnings.forEach(job.warn);
    const harnesses: ScoredHarness[] = [];
    for (const harness of found.harnesses) {
      const scored = await scoreOne(job, project, harness, trialSeconds);
      job.assertUnbroken();
      job.note(`${scored.file}: ${scored.verdict}${scored.score ? `, ${scored.score.total} of 100` : ''}`);
      harnesses.push(scored);
    }
    const result: HarnessEvaluation = {
      version: 1,
      project,
      verdict:
        HarnessVerdict.options.find((each) => harnesses.some(({ verdict }) => verdict === each)) ??
        'undecided',
      trialSeconds,
      harnesses,
      warnings: [...job.warnings],
      files: [json, markdown],
      job: job.id,
    };
    await whileWriting(lab, out, async () => {
      await writeAtomic(json, `${JSON.stringify(result, null, 2)}\n`);
      await writeAtomic(markdown, markdownSummary(result));
    });
    return result;
  });
}

async function scoreOne(
  job: RunningJob,
  project: string,
  harness: FuzzHarness,
  seconds: number,
): Promise<ScoredHarness> {
  const { store, signal } = job;
  const key = sha256(`harnesses of ${project}`);
  const cache = cacheDir(store, 'downloads', 'fuzz', key.slice(0, 16));
  // Stops `bugwalk clean` from deleting Cargo's builds while the job runs.
  if (harness.engine === 'cargo-fuzz') await withLayerHolds(job, () => false)(key);

  async function inCopy(): Promise<ScoredHarness> {
    const sandbox = new LocalSandbox(store, await makeTempFolder(store), {
      env: { PATH: userPath().join(delimiter) },
    });
    try {
      const tree = join(sandbox.root, 'tree');
      const copy = await mirror(project, tree, signal);
      const scored = judgeHarness(
        harness,
        await measureHarness(job, { sandbox, copy, cache, signal }, harness, seconds),
      );
      // The copy is deleted before anyone reads the result, so rewrite its paths to point at the user's own files.
      return JSON.parse(JSON.stringify(scored), (_, value: unknown) =>
        typeof value === 'string' ? value.replaceAll(`${copy}/`, '').replaceAll(tree, '') : value,
      ) as ScoredHarness;
    } finally {
      await sandbox.destroy();
    }
  }
  // Cargo relies on modification times, so no other job may build in this cache from the copy's creation until its last
  // run.
  return withLease([inFolder(job.store.dir, `harness ${basename(cache)}`)], signal, () =>
    onCore({ job, backend: { capacity: availableParallelism() } }, undefined, inCopy),
  );
}
