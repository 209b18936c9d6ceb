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

const once = (paths: string[]) => new Map(paths.map((path) => [resolve(path), path])).values();

/** Each names its case by its id. `taken` are the names of the lab's own solvers. */
export async function readGiven(
  { predictions, harbor }: EvaluationSettings,
  cases: EvaluatedCase[],
  taken: string[],
  warn: Warn,
): Promise<ImportedAttempt[]> {
  const named = (suffix: string) => (given: ImportedAttempt) => {
    const solver = given.solver.replace(/\p{Cc}+/gu, ' ');
    return { ...given, solver: taken.includes(solver) ? `${solver} (${suffix})` : solver };
  };
  const predicted: ImportedAttempt[] = [];
  for (const path of once(predictions))
    for (const given of forCases(await readPredictions(path, warn), cases, path, warn)) predicted.push(given);
  const all = [...predicted, ...missingFrom(predicted, cases, warn)].map(named('predictions'));
  for (const dir of once(harbor))
    for (const given of forCases(await readTrials(dir, warn), cases, dir, warn))
      all.push(named('Harbor')(given));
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
  const idOf = ({ task }: ImportedAttempt) => ids.get(task.normalize());
  const unknown = [...new Set(all.filter((given) => !idOf(given)).map(({ task }) => quoted(task)))];
  const known = all.flatMap((given) => (idOf(given) ? { ...given, task: idOf(given) ?? '' } : []));
  if (!known.length)
    throw new InputError(
      `${source} has nothing for these cases. It names ${someOf(unknown)}, and they are ${someOf(cases.map(({ id }) => id))}. An id changes with its case's bug, report or checks.`,
    );
  if (unknown.length) warn(`Left out of ${source}, as none of these cases: ${someOf(unknown)}.`);
  return known;
}

/** As in SWE-bench, leaving the hard cases out of a file does not raise its rate. */
function missingFrom(predicted: ImportedAttempt[], cases: EvaluatedCase[], warn: Warn): ImportedAttempt[] {
  return groupBy(predicted, ({ solver }) => solver).flatMap(([solver, own]): ImportedAttempt[] => {
    const has = new Set(own.map(({ task }) => task));
    const lacked = cases.filter(({ id }) => !has.has(id));
    if (own.some(({ isFileCut }) => isFileCut))
      return lacked.map(({ id }) => ({
        task: id,
        solver,
        from: 'predictions',
        message: 'The file is cut short.',
      }));
    if (lacked.length)
      warn(
        `Counted as unresolved: ${plural(lacked.length, 'case')} for which ${quoted(solver)} has no prediction.`,
      );
    const message = 'There is no prediction for this case.';
    return lacked.map(({ id }) => ({ task: id, solver, from: 'predictions', isMissing: true, message }));
  });
}

/** Keeps its patch, and journals its transcript. */
export async function attemptOf(job: RunningJob, id: number, given: ImportedAttempt): Promise<Attempt> {
  const { task, solver, from, patch, isMissing, message = '', ms, usd, reward, transcript } = given;
  const attempt = { ...newAttempt(id, task, solver), message, ms: ms ?? null, given: { from, usd, reward } };
  if (transcript) {
    const speaker = { lane: attempt.lane, agent: 'solver' };
    const { model, messages } = transcript;
    await journalStart(job, speaker, { role: 'solver', model: { name: model, id: model }, tools: [] });
    for (const each of messages) await journalMessage(job, speaker, each);
    attempt.job = job.id;
  }
  if (isMissing) return { ...attempt, outcome: 'unresolved', ending: 'gave_up' };
  if (!patch) return { ...attempt, outcome: 'error', ending: 'agent_fault' };
  return { ...attempt, ending: 'submitted', isSolved: true, patch: await job.store.blobs.put(patch) };
}
