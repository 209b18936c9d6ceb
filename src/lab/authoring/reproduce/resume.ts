// The later steps on a reproduction's folder: pin a check that a person finished, and take a fix.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Reproduction } from '../../../contract/evidence.ts';
import {
  changedPaths,
  copyContributions,
  InputError,
  LIMITS,
  pinContributionKey,
  readLimited,
  runJob,
  someOf,
  under,
  withSoleUse,
  writeAtomic,
  writeFolder,
  type Lab,
  type RunningJob,
} from '../../core/index.ts';
import { chooseSandbox, type RunOptions, type SandboxChoice } from '../../engine/index.ts';
import { FIXED_HOST, withFix, withKeys } from '../../proof/index.ts';
import {
  CASE_FILE,
  findCase,
  hasModelsMark,
  holdsModelsCode,
  hostOfCase,
  markedPatch,
  pinsOf,
  readCase,
  rememberCase,
  type Case,
  type CasePlace,
  type Host,
} from '../../source/index.ts';
import { missingFrom } from './extract.ts';
import { hostToTest, treeToFix } from './trees.ts';
import { trialsOn } from './trial.ts';

type StepResult = Pick<Reproduction, 'outcome' | 'message' | 'pinned' | 'failedOn' | 'qualification'>;
interface StepContext {
  job: RunningJob;
  dir: string;
  kase: Case;
  /** `host` is the app as it is now, and `named` is the app as it was added. */
  host: Host;
  named: Host;
  sandbox: SandboxChoice;
  jobs?: number;
}

type ResumeOptions = RunOptions & { fix?: string };

export async function resumeReproduction(
  lab: Lab,
  reference: string,
  options: ResumeOptions,
): Promise<Reproduction> {
  const place = await findCase(lab, reference);
  const busy = `Another job is working on ${place.dir}. Wait for it to end, or cancel it.`;
  return withSoleUse(place.dir, busy, () => nextStep(lab, place, options));
}

async function nextStep(lab: Lab, place: CasePlace, options: ResumeOptions): Promise<Reproduction> {
  const { dir } = place;
  const kase = await readCase(dir);
  if (kase.files.has('bug.patch') || kase.file.plant)
    throw new InputError(`${dir} has its bug, so it is an ordinary case. Run \`bugwalk qualify\` on it.`);
  const named = await hostOfCase(lab, place);
  const { host, warning } = await hostToTest(lab, kase.file.host, named, dir);
  const fix = options.fix === undefined ? undefined : await readLimited(options.fix, LIMITS.patchBytes);
  if (fix && !kase.file.pinned)
    throw new InputError(
      `${dir} has no pinned red check yet. Run \`bugwalk reproduce\` on it without --fix first.`,
    );
  const sandbox = await chooseSandbox(options.sandbox, {
    trusted: true,
    raced: hasModelsMark(String(fix)) || (await holdsModelsCode(lab, dir, kase)),
  });
  const { signature } = kase.file;
  const missing = missingFrom(signature);

  return runJob(lab, { kind: 'reproduce', subject: dir }, options, async (job) => {
    if (warning) job.warn(warning);
    const context = { job, dir, kase, host, named, sandbox, jobs: options.jobs };
    const step: StepResult = missing.length
      ? {
          outcome: 'INSUFFICIENT_BUG_SIGNATURE',
          message: `\`actual_output\` in ${CASE_FILE} has no status, value or error.`,
        }
      : await (fix ? takeFix(context, fix) : pin(context));
    await rememberCase(lab, dir);
    const free = { redacted: {}, settledUsd: 0, reservedUsd: 0 };
    return { ...step, signature, missing, dir, ...free, warnings: [...job.warnings], job: job.id };
  });
}

async function pin({ job, dir, kase, host, sandbox, jobs }: StepContext): Promise<StepResult> {
  const { detects, ...trialOutcome } = await trialsOn(
    job,
    host,
    sandbox,
    jobs,
  )(kase.checks, kase.file.signature);
  if (!detects) return trialOutcome;
  await requireUnchanged(dir, kase);
  const pinned = pinsOf(kase.checks);
  await writeAtomic(join(dir, CASE_FILE), withKeys(kase, { detects, pinned }));
  await copyContributions(job.store, dir, pinContributionKey(pinned));
  return { ...trialOutcome, pinned, failedOn: await job.store.blobs.putTree(host.tree) };
}

/** A step writes case.yaml as it was read at the start, which would undo an edit made meanwhile. */
async function requireUnchanged(dir: string, kase: Case): Promise<void> {
  const edited = changedPaths(kase.files, (await readCase(dir)).files).filter((path) => path !== 'report.md');
  if (edited.length)
    throw new InputError(
      `${someOf(edited)} changed in ${dir} during the run, so nothing was written. Run it again.`,
    );
}

/** Nothing is written unless the case passes a quick qualification, so that another fix can be tried. */
async function takeFix(
  { job, dir, kase, host, named, sandbox, jobs }: StepContext,
  patch: Buffer,
): Promise<StepResult> {
  if (existsSync(join(dir, FIXED_HOST)))
    throw new InputError(`${join(dir, FIXED_HOST)} is in the way. Move it.`);
  const { buggy, applied } = await treeToFix(job, dir, { host, named }, patch);
  if (applied.ignored.length)
    job.warn(`Left out of the fix, as tests or outside the source: ${someOf(applied.ignored)}.`);
  if (!applied.ok) throw new InputError(`The fix: ${applied.message}`);

  const trees = { buggy, fixed: applied.tree };
  const { qualification, added } = await withFix(job, { dir, kase, host, ...trees }, { sandbox, jobs });
  const { pinned } = kase.file;
  if (qualification.verdict !== 'qualified')
    return {
      outcome: 'fix_refused',
      message: 'With this fix as its clean code, the case does not qualify.',
      pinned,
      qualification,
    };

  await requireUnchanged(dir, kase);
  await writeFolder(dir, under(FIXED_HOST, applied.tree));
  // A model's fix is now the case's clean code.
  const isModels = (path: string) => path === 'bug.patch' && hasModelsMark(String(patch));
  for (const [path, { bytes }] of added)
    await writeAtomic(join(dir, path), isModels(path) ? markedPatch(bytes) : bytes);
  return {
    outcome: 'fixed',
    message: 'The pinned check passes with the fix, and this is now an ordinary case.',
    pinned,
    qualification,
  };
}
