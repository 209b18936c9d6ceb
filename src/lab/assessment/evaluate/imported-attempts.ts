// Attempts that another tool has made. The lab only grades them.
import { resolve } from 'node:path';
import type { Attempt, EvaluatedCase, EvaluationSettings } from '../../../contract/evaluation.ts';
import { journalMessage, journalStart } from '../../agents/index.ts';
import { InputError, plural, quoted, someOf, type RunningJob } from '../../core/index.ts';
import { readTrials } from './harbor.ts';
import { readPredictions } from './predictions.ts';
import { newAttempt, type ImportedAttempt } from './records.ts';
import { groupBy } from './summary.ts';

type Warn = (text: string) => void;

const uniquePaths = (paths: string[]) => new Map(paths.map((path) => [resolve(path), path])).values();

/** In the result, `task` is always a case's id. `taken` are the names of the lab's own solvers. */
export async function readImportedAttempts(
  { predictions, harbor }: EvaluationSettings,
  cases: EvaluatedCase[],
  taken: string[],
  warn: Warn,
): Promise<ImportedAttempt[]> {
  const withUniqueSolverName = (suffix: string) => (given: ImportedAttempt) => {
    const solver = given.solver.replace(/\p{Cc}+/gu, ' ');
    return { ...given, solver: taken.includes(solver) ? `${solver} (${suffix})` : solver };
  };
  const predicted: ImportedAttempt[] = [];
  for (const path of uniquePaths(predictions))
    for (const given of forCases(await readPredictions(path, warn), cases, path, warn)) predicted.push(given);
  const all = [...predicted, ...missingPredictions(predicted, cases, warn)].map(
    withUniqueSolverName('predictions'),
  );
  for (const dir of uniquePaths(harbor))
    for (const given of forCases(await readTrials(dir, warn), cases, dir, warn))
      all.push(withUniqueSolverName('Harbor')(given));
  return all;
}

function forCases(
  all: ImportedAttempt[],
  cases: EvaluatedCase[],
  source: string,
  warn: Warn,
): ImportedAttempt[] {
  const byName = groupBy(cases, ({ name }) => name.normalize()).filter(([, same]) => same.length === 1);
  const ids = new Map([
    ...byName.map(([name, [only]]) => [name, only?.id] as const),
    ...cases.map(({ id }) => [id, id] as const),
  ]);
  const caseIdFor = ({ task }: ImportedAttempt) => ids.get(task.normalize());
  const unknown = [...new Set(all.filter((given) => !caseIdFor(given)).map(({ task }) => quoted(task)))];
  const known = all.flatMap((given) => (caseIdFor(given) ? { ...given, task: caseIdFor(given) ?? '' } : []));
  if (!known.length)
    throw new InputError(
      `${source} has nothing for these cases. It names ${someOf(unknown)}, and they are ${someOf(cases.map(({ id }) => id))}. An id changes with its case's bug, report or checks.`,
    );
  if (unknown.length) warn(`Left out of ${source}, as none of these cases: ${someOf(unknown)}.`);
  return known;
}

/**
 * Adds an attempt for each case that a solver has no prediction for. As in SWE-bench, omitting hard cases does not
 * raise its rate.
 */
function missingPredictions(
  predicted: ImportedAttempt[],
  cases: EvaluatedCase[],
  warn: Warn,
): ImportedAttempt[] {
  return groupBy(predicted, ({ solver }) => solver).flatMap(
    ([solver, solverPredictions]): ImportedAttempt[] => {
      const predictedCases = new Set(solverPredictions.map(({ task }) => task));
      const missing = cases.filter(({ id }) => !predictedCases.has(id));
      if (solverPredictions.some(({ isFileCut }) => isFileCut))
        return missing.map(({ id }) => ({
          task: id,
          solver,
          from: 'predictions',
          message: 'The file is cut short.',
        }));
      if (missing.length)
        warn(
          `Counted as unresolved: ${plural(missing.length, 'case')} for which ${quoted(solver)} has no prediction.`,
        );
      const message = 'There is no prediction for this case.';
      return missing.map(({ id }) => ({ task: id, solver, from: 'predictions', isMissing: true, message }));
    },
  );
}

/** Stores the attempt's patch, and journals its transcript. */
export async function importAttempt(job: RunningJob, id: number, given: ImportedAttempt): Promise<Attempt> {
  const { task, solver, from, patch, isMissing, message = '', ms, usd, reward, transcript } = given;
  const attempt = { ...newAttempt(id, task, solver), message, ms: ms ?? null, given: { from, usd, reward } };
  if (transcript) {
    const conversation = { lane: attempt.lane, agent: 'solver' };
    const { model, messages } = transcript;
    await journalStart(job, conversation, { role: 'solver', model: { name: model, id: model }, tools: [] });
    for (const each of messages) await journalMessage(job, conversation, each);
    attempt.job = job.id;
  }
  if (isMissing) return { ...attempt, outcome: 'unresolved', ending: 'gave_up' };
  if (!patch) return { ...attempt, outcome: 'error', ending: 'agent_fault' };
  return { ...attempt, ending: 'submitted', isSolved: true, patch: await job.store.blobs.put(patch) };
}
