// Copies that a lane runs to give its agents feedback. No verdict rests on them.
import type { Check, State } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import { randomId, type Tree } from '../../core/index.ts';
import {
  runPlan,
  suiteFaults,
  withExecutor,
  type Bench,
  type BuildInput,
  type CopySpec,
  type ObservedCopy,
} from '../../engine/index.ts';

/** A lane's name, and the bench on which its copies run. */
export interface NamedBench {
  name: string;
  bench: Bench & { baseline: Baseline };
}

/** Returns a unique name for a copy, because all lanes write to one journal. */
export const copyName = ({ name }: { name: string }, purpose: string): string =>
  `${name}: ${purpose} ${randomId(3)}`;

export const trialCopy = (
  lane: NamedBench,
  state: State,
  source: BuildInput,
  parts: { suite: boolean; checks: boolean },
): CopySpec => ({
  id: copyName(lane, state),
  state,
  ...source,
  rounds: parts.checks ? 1 : 0,
  suite: parts.suite,
});

/** Runs the copies, and returns their observations in the same order. */
export async function runTrial(
  { bench }: NamedBench,
  copies: CopySpec[],
  files: Tree = new Map(),
  checks: Check[] = [],
): Promise<ObservedCopy[]> {
  const ran = await withExecutor(bench, { checkFiles: files, rounds: copies.length }, (session) =>
    runPlan(bench, [copies], { checks, session }),
  );
  return copies.flatMap(({ id }) => ran.filter(({ spec }) => spec.id === id));
}

export async function trySuite(lane: NamedBench, state: State, source: BuildInput): Promise<string> {
  const { baseline } = lane.bench;
  const ran = await runTrial(lane, [trialCopy(lane, state, source, { suite: true, checks: false })]);
  const faults = ran.flatMap((copy) =>
    [copy.failure?.message ?? [], suiteFaults(copy, baseline).map(({ message }) => message)].flat(),
  );
  return faults.join('\n') || `All ${baseline.passed.length} tests of the suite pass.`;
}
