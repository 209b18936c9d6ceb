// Tries whether a check fails in every round, with the report's inputs and its symptom.
import type { Detects } from '../../../contract/case.ts';
import type { BugSignature, Reproduction } from '../../../contract/evidence.ts';
import { MachineError, type RunningJob, type Tree } from '../../core/index.ts';
import {
  assertedIn,
  bodyText,
  CopyFailure,
  observe,
  openBench,
  specFiles,
  whyUndeclared,
  type Bench,
  type ObservedCheck,
  type SandboxChoice,
} from '../../engine/index.ts';
import type { Host } from '../../source/index.ts';
import { marksOf } from './marks.ts';
import { otherInputs, otherSymptom } from './match.ts';

/** As many rounds in all as an admission's longest copy has. Each round starts the app anew. */
const ROUNDS = { copies: 2, each: 10 };

export type TrialOutcome = Pick<Reproduction, 'outcome' | 'message'> & { detects?: Detects[] };

/** Returns a function that tries checks on the host as it is. */
export function trialsOn(job: RunningJob, host: Host, sandbox: SandboxChoice, jobs?: number) {
  let bench: Promise<Bench> | undefined;
  let made = 0;
  return async (checks: Tree, signature: BugSignature): Promise<TrialOutcome> => {
    const copies = Array.from({ length: ROUNDS.copies }, () => ({
      ...{ id: `buggy ${++made}`, state: 'buggy' as const, rounds: ROUNDS.each, suite: false },
      ...{ tree: host.tree, saveCacheAs: 'clean' as const },
    }));
    try {
      if (!specFiles(checks).length) throw new CopyFailure('test_not_run', 'There is no checks/*.spec.ts.');
      const seen = await observe(await (bench ??= openBench(job, host, sandbox)), checks, copies, {
        jobs,
        detects: () => true,
      });
      return judgeTrial(seen, signature, [...checks.values()].map(({ bytes }) => String(bytes)).join('\n'));
    } catch (error) {
      job.signal.throwIfAborted();
      if (!(error instanceof CopyFailure || error instanceof MachineError)) throw error;
      return {
        outcome: 'TEST_FRAMEWORK_NOT_AVAILABLE',
        message: `The check could not be run. ${error.message}`,
      };
    }
  };
}

function judgeTrial(seen: ObservedCheck[], signature: BugSignature, code: string): TrialOutcome {
  const rounds = ROUNDS.copies * ROUNDS.each;
  const isRed = ({ outcome }: ObservedCheck) => outcome === 'failed' || outcome === 'timedOut';
  const red = [...new Set(seen.filter(isRed).map(({ id }) => id))].map((id) =>
    seen.filter((each) => each.id === id),
  );
  if (seen.every(({ outcome }) => outcome === 'skipped'))
    return { outcome: 'TEST_FRAMEWORK_NOT_AVAILABLE', message: 'Every check was skipped.' };
  if (!red.length) {
    const reply = seen.findLast(({ traffic }) => traffic.length)?.traffic.at(-1)?.reply;
    const last = reply ? ` The last reply is ${reply.status} ${bodyText(reply).slice(0, 300)}` : '';
    return { outcome: 'BUG_NOT_REPRODUCED', message: `The check passes in all ${rounds} rounds.${last}` };
  }

  const marks = marksOf(signature);
  const whyNot = (each: ObservedCheck) =>
    isRed(each) ? (otherInputs(each, signature, code) ?? otherSymptom(each, marks)) : 'it passes';
  for (const results of red) {
    const shown = results.filter((each) => !whyNot(each)).length;
    const name = `The check "${results[0]?.title}"`;
    const mismatched = results.find((each) => isRed(each) && whyNot(each));
    if (!shown && mismatched)
      return {
        outcome: 'BUG_NOT_REPRODUCED',
        message: `${name} fails, but not as reported: ${whyNot(mismatched)}`,
      };
    if (shown < rounds)
      return {
        outcome: 'BUG_NOT_REPRODUCIBLE_DETERMINISTICALLY',
        message: `${name} shows the symptom in only ${shown} of ${rounds} rounds. Make it force the failure.`,
      };
  }
  return {
    outcome: 'reproduced',
    message: `The check fails in all ${rounds} rounds, with the report's inputs and its symptom.`,
    detects: red.map((results) => declaredFailure(results, signature)),
  };
}

/** The wrong value is pinned if it is the same in every round. */
function declaredFailure(results: ObservedCheck[], signature: BugSignature): Detects {
  const [first] = results as [ObservedCheck];
  const line = (first.errors[0]?.message.split('\n')[0] ?? '').replace(/^\w*Error( \[\w+\])?: /, '');
  const plain = { check: first.title, fails_with: line || 'Error' };
  const pinned = { ...plain, received: assertedIn(first)?.observed };
  return results.some((each) => whyUndeclared(each, pinned, signature, each.serverErrors)) ? plain : pinned;
}
