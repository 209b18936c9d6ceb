import type { State } from '../../contract/case.ts';
import type { Profile } from '../../contract/verdict.ts';
import type { CopySpec } from '../plan/run-copy.ts';
import type { Tree } from '../tree/tree.ts';
import type { Trees } from './files.ts';

/** Rounds on the first buggy and the first fixed copy of an admission, and on a graded fix. */
export const FULL_ROUNDS = 20;

/** The copies of a profile, by stage: clean, buggy, fixed, probes. */
export function planOf(
  trees: Trees,
  checks: CopySpec['checks'],
  profile: Profile,
  cold = false,
): CopySpec[][] {
  const quick = profile === 'quick';
  const one = (id: string, state: State, tree: Tree): CopySpec => ({
    id,
    state,
    tree,
    checks,
    rounds: 1,
    suite: true,
  });
  const several = (state: 'buggy' | 'fixed') =>
    Array.from({ length: quick ? 1 : 5 }, (_, index) => ({
      ...one(quick ? state : `${state} ${index + 1}`, state, trees[state]),
      rounds: index === 0 && !quick ? FULL_ROUNDS : 1,
      suite: cold || state === 'buggy' || index === 0,
    }));
  return [
    [one('clean', 'clean', trees.clean)],
    several('buggy'),
    several('fixed'),
    trees.probes.map(({ id, kind, tree }) => one(id, kind, tree)),
  ];
}
