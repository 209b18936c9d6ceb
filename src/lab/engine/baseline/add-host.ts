import { readFile } from 'node:fs/promises';
import { testLabel } from '../../../contract/host.ts';
import type { Reason } from '../../../contract/verdict.ts';
import { decodeText, InputError, runJob, Stopped, type Lab } from '../../core/index.ts';
import { hostOf, hostWithFile, lineOfKey, type SetupStage } from '../../source/index.ts';
import { CopyFailure, openBench, RunFailure, type RunOptions } from '../copy/bench.ts';
import { chooseSandbox } from '../sandbox/backends.ts';
import { failedHostKey, tryHostFile, type HostTrial, type TrialContext } from './attempt.ts';
import type { ReadyCandidates } from './find-app.ts';
import { pinHost, type PinnedHost } from './pin.ts';
import { compareTrials, isWorkingTrial, repairHostFile } from './repair-host-file.ts';
import { announceRuns, takeBaseline } from './take.ts';
import { isAboutPoorBaseline } from './warnings.ts';
import { hostProblemText, rewriteFile, type FileOptions } from './workspace-file.ts';

/** Takes over when the repair rules end without a working host file. Returns its best attempt, if it made any. */
export type HostFileFallback = (
  context: TrialContext & { name: string },
  last: HostTrial,
  guesses?: ReadyCandidates,
) => Promise<HostTrial | undefined>;

export interface AddOptions extends RunOptions, FileOptions {
  takeOver?: HostFileFallback;
}

export interface AddedHost {
  name: string;
  file: string;
  /** Changes with the tree and the host file. */
  id: string;
  baseline: { passed: number; setAside: number };
  setAside: { test: string; why: string }[];
  /** What the lab changed in the host file after it had tried it, and why. */
  changes: string[];
  /** Why there is no baseline, if there is none. */
  reasons: Reason[];
  warnings: readonly string[];
}

/** Pins a host, works out its host file where that is the lab's to do, and takes its baseline. */
export async function addHost(lab: Lab, folder: string, options: AddOptions = {}): Promise<AddedHost> {
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });
  const pinned = await pinHost(lab, folder, options);
  const { name, file, tree, problem } = pinned;
  // The fallback may not rewrite a file that is the user's, or one that was already seen to work.
  const takeOver = pinned.detection && options.takeOver;
  if (problem && !takeOver) throw new InputError(hostProblemText(problem));

  return runJob(lab, { kind: 'baseline', subject: name }, options, async (job) => {
    pinned.warnings.forEach(job.warn);
    pinned.notes.forEach(job.note);
    if (options.takeOver && !takeOver)
      job.warn(
        `The model is not called, since ${file} is taken as it is. ` +
          'It works only on a host file that the lab has just detected, as with --detect.',
      );
    const context = { job, sandbox, tree, file, jobs: options.jobs };
    const added = { name, file, id: pinned.host?.id ?? '', changes: pinned.changes ?? [] };
    const failed = async (reason: Reason, step?: SetupStage, more = ''): Promise<AddedHost> => ({
      ...added,
      baseline: { passed: 0, setAside: 0 },
      setAside: [],
      reasons: [
        { ...reason, message: `${reason.message}${more}${step ? await whereToChange(file, step) : ''}` },
      ],
      warnings: job.warnings,
    });
    try {
      const completed = await completeHostFile(context, pinned, takeOver);
      if (completed) {
        const { attempt: last, changes, discarded } = completed;
        if (last.stage === 'detect') throw new InputError(last.output);
        Object.assign(added, { changes, id: hostOf(tree, Buffer.from(last.text), file).id });
        last.warnings.forEach(job.warn);
        const tried = discarded.map((change) => `\nIt did not help that the host file ${change}.`).join('');
        if (last.reason) return await failed(last.reason, last.stage, tried);
      }
      (completed?.suiteWarnings ?? pinned.suiteWarnings)?.forEach(job.warn);
      const result = completed?.attempt.result;
      const bench = result?.bench ?? (await openBench(job, await hostWithFile(tree, file), sandbox));
      const { passed, setAside } = await takeBaseline(bench, options.jobs, result?.run);
      return {
        ...added,
        baseline: { passed: passed.length, setAside: setAside.length },
        setAside: setAside.map((test) => ({ test: testLabel(test), why: test.why })),
        reasons: [],
        warnings: job.warnings.toSorted(
          (a, b) => Number(isAboutPoorBaseline(b)) - Number(isAboutPoorBaseline(a)),
        ),
      };
    } catch (error) {
      if (!(error instanceof RunFailure || error instanceof Stopped)) throw error;
      const step =
        error instanceof Stopped
          ? undefined
          : (error instanceof CopyFailure && failedHostKey(error)) || 'suite';
      return failed({ code: error.code, message: error.message }, step);
    }
  });
}

/** Tries and completes a host file of the workspace. Returns undefined if the file is to be used as it is. */
async function completeHostFile(
  context: TrialContext,
  { name, file, host, problem, guesses, detection, changes: known = [] }: PinnedHost,
  takeOver: HostFileFallback | undefined,
): Promise<
  { attempt: HostTrial; changes: string[]; suiteWarnings?: string[]; discarded: string[] } | undefined
> {
  if (!guesses) return undefined;
  announceRuns(context);
  const before = host?.text ?? decodeText(await readFile(file));
  const untried: HostTrial = {
    text: before,
    stage: 'detect',
    output: problem ? hostProblemText(problem) : '',
    passed: 0,
    failed: 0,
    suites: 0,
    warnings: [],
  };
  const learned =
    detection && !problem ? await repairHostFile(context, detection.detect, detection.repairs) : undefined;
  const byRules = learned?.attempt ?? (problem ? untried : await tryHostFile(context, before, guesses));
  await rewriteFile(file, { from: before, to: byRules.text });
  if (learned && byRules.result) await detection?.keep(learned);
  const outcome = {
    attempt: byRules,
    changes: learned?.changes ?? known,
    suiteWarnings: learned?.suiteWarnings,
    discarded: learned?.discarded ?? [],
  };

  const byAgent = isWorkingTrial(byRules)
    ? undefined
    : await takeOver?.({ ...context, name }, byRules, guesses);
  if (!byAgent || compareTrials(byAgent, byRules) <= 0) return outcome;
  await rewriteFile(file, { from: byRules.text, to: byAgent.text, edited: true });
  return {
    ...outcome,
    attempt: byAgent,
    changes: [...outcome.changes, 'A model rewrote the host file. Read it before you rely on its cases.'],
    discarded: [],
  };
}

async function whereToChange(file: string, key: SetupStage): Promise<string> {
  const line = lineOfKey(decodeText(await readFile(file)), key);
  return line ? `\nThe line to change is \`${key}\` at ${file}:${line}.` : '';
}
