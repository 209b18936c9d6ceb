// Copies that a lane runs for advice. No verdict rests on them.
import type { Check, State } from '../../../contract/case.ts';
import { randomId, type Tree } from '../../core/index.ts';
import {
  CopyFailure,
  firstError,
  runPlan,
  specFiles,
  suiteFaults,
  withRunners,
  type BuildInput,
  type CopySpec,
  type ObservedCopy,
} from '../../engine/index.ts';
import type { LaneContext } from './lane.ts';

/** What a lane of any job has. */
export type NamedBench = Pick<LaneContext, 'name' | 'bench'>;

export const cleanSource = ({ bench }: LaneContext): BuildInput => ({
  tree: bench.host.tree,
  saveCacheAs: 'clean',
});

export const buggySource = (tree: Tree): BuildInput => ({ tree, saveCacheAs: 'buggy' });

/** All lanes write to one journal, so each copy needs a name of its own. */
export const copyName = ({ name }: NamedBench, what: string): string => `${name}: ${what} ${randomId(3)}`;

export const oneCopy = (
  seat: NamedBench,
  state: State,
  source: BuildInput,
  parts: { suite: boolean; checks: boolean },
): CopySpec => ({
  id: copyName(seat, state),
  state,
  ...source,
  rounds: parts.checks ? 1 : 0,
  suite: parts.suite,
});

/** Answers in the order of `copies`. */
export async function runTrial(
  { bench }: NamedBench,
  copies: CopySpec[],
  files: Tree = new Map(),
  checks: Check[] = [],
): Promise<ObservedCopy[]> {
  const ran = await withRunners(bench, files, copies.length, (runners) =>
    runPlan(bench, [copies], { checks, runners }),
  );
  return copies.flatMap(({ id }) => ran.filter(({ spec }) => spec.id === id));
}

export async function trySuite(seat: NamedBench, state: State, source: BuildInput): Promise<string> {
  const { baseline } = seat.bench;
  const ran = await runTrial(seat, [oneCopy(seat, state, source, { suite: true, checks: false })]);
  const faults = ran.flatMap((copy) =>
    [copy.failure?.message ?? [], Object.values(suiteFaults(copy, baseline)) as string[]].flat(),
  );
  return faults.join('\n') || `All ${baseline.passed.length} tests of the suite pass.`;
}

export async function tryChecks(seat: LaneContext, buggy: Tree, files: Tree): Promise<string> {
  if (!specFiles(files).length) return 'There is no /workspace/case/checks/*.spec.ts.';
  const parts = { suite: false, checks: true };
  const copies = [
    oneCopy(seat, 'clean', cleanSource(seat), parts),
    oneCopy(seat, 'buggy', buggySource(buggy), parts),
  ];
  try {
    const report = ({ spec, failure, rounds }: ObservedCopy) => [
      spec.state === 'clean' ? 'On clean code:' : 'With your edit:',
      ...rounds
        .flat()
        .map(
          (result) => `  ${result.outcome}: ${result.id}${result.errors.length ? firstError(result) : ''}`,
        ),
      ...(failure ? [`  ${failure.message}`] : []),
    ];
    return (await runTrial(seat, copies, files)).flatMap(report).join('\n');
  } catch (error) {
    if (error instanceof CopyFailure) return error.message;
    throw error;
  }
}
