import { randomInt } from 'node:crypto';
import type { State } from '../../../contract/case.ts';
import type { Baseline } from '../../../contract/host.ts';
import type { Profile, Reason } from '../../../contract/verdict.ts';
import { changedPaths } from '../../core/index.ts';
import {
  findFault,
  FULL_ROUNDS,
  suiteFaults,
  type BuildInput,
  type CopySpec,
  type ObservedCopy,
} from '../../engine/index.ts';
import type { Trees } from './files.ts';

/**
 * The copies of a profile, by the stage in which they are judged. The clean copy and one short buggy copy run
 * first, since they alone refuse most bad cases. Only probes are built from a kept cache, which can go stale.
 */
export function planCopies(trees: Trees, profile: Profile, fullSuite = false): CopySpec[][] {
  const clean: BuildInput = { tree: trees.clean, saveCacheAs: 'clean' };
  const buggy: BuildInput = { tree: trees.buggy, saveCacheAs: 'buggy' };
  const fixed = changedPaths(trees.clean, trees.fixed).length ? { tree: trees.fixed } : clean;
  const singleRound = (id: string, state: State, source: BuildInput): CopySpec => ({
    id,
    state,
    ...source,
    rounds: 1,
    suite: true,
    record: state !== 'buggy',
  });
  const firstStages = (buggyId: string) =>
    [singleRound('clean', 'clean', clean), singleRound(buggyId, 'buggy', buggy)].map((copy) => [
      { ...copy, freshRunner: true },
    ]);
  if (profile === 'quick') return [...firstStages('buggy'), [singleRound('fixed', 'fixed', fixed)]];

  const repeated = (state: 'buggy' | 'fixed', source: BuildInput, numbers: number[]) =>
    numbers.map((number) => ({
      ...singleRound(`${state} ${number}`, state, source),
      rounds: number === 1 ? FULL_ROUNDS : 1,
      suite: fullSuite || state === 'buggy' || number === 1,
      suiteLast: number > 1,
    }));
  return [
    ...firstStages('buggy 2'),
    repeated('buggy', buggy, [1, 3, 4, 5]),
    repeated('fixed', fixed, [1, 2, 3, 4, 5]),
    trees.probes.map(({ id, kind, tree }) =>
      singleRound(id, kind, { tree, reuseCacheFrom: kind === 'alternative' ? buggy : clean }),
    ),
  ];
}

/**
 * The two first-stage copies, then the long copies, which would leave cores idle at the end, then the rest. Each group
 * is shuffled: a check can always count its runs, by the clock if by nothing else, but cannot know which copy it is on.
 */
export function secretOrder(copies: CopySpec[]): CopySpec[] {
  const group = ({ freshRunner, rounds }: CopySpec) => (freshRunner ? 0 : rounds > 1 ? 1 : 2);
  return copies
    .map((copy) => ({ copy, randomKey: randomInt(2 ** 47) }))
    .sort((a, b) => group(a.copy) - group(b.copy) || a.randomKey - b.randomKey)
    .map(({ copy }) => copy);
}

/**
 * Whether the reasons so far are final. One buggy copy cannot tell a bug that never shows from a flaky check,
 * nor a timeout or a flickering test from a suite that catches the bug.
 */
export function isFinal(
  reasons: Reason[],
  ran: ObservedCopy[],
  baseline: Baseline,
  profile: Profile,
): boolean {
  const [firstBuggy, another] = ran.filter(({ spec }) => spec.state === 'buggy');
  if (!firstBuggy || another || profile === 'quick') return reasons.length > 0;
  const suiteFails = !!findFault(suiteFaults(firstBuggy, baseline), 'failed');
  return reasons.some(({ code }) =>
    code === 'suite_catches_bug' ? suiteFails : !['bug_not_detected', 'timeout'].includes(code),
  );
}
