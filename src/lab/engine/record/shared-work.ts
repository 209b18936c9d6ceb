// Shares work on one tree among as many copies as there are idle cores.
import { allEnded, randomId, type Tree } from '../../core/index.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { countFreeCores } from '../copy/cores.ts';
import { mutantCopies, type MutantCopy } from '../mutants/mutant-copy.ts';

/**
 * Returns the results in the order of the items. An item is taken only when a copy is free for it, so a generator can go by
 * earlier results.
 */
export type OnEach = <Item, Result>(
  items: Iterable<Item>,
  work: (copy: MutantCopy, item: Item) => Promise<Result>,
) => Promise<Result[]>;

function* numbered<Item>(items: Iterable<Item>): Generator<{ at: number; item: Item }, void> {
  let at = 0;
  for (const item of items) yield { at: at++, item };
}

export const onThisCopy =
  (copy: MutantCopy): OnEach =>
  async (items, work) => {
    const results = [];
    for (const item of items) results.push(await work(copy, item));
    return results;
  };

export function onCopiesOf(bench: PreparedBench, tree: Tree, name: string, jobs?: number): OnEach {
  const withCopy = mutantCopies(bench, tree, jobs);
  return async <Item, Result>(
    items: Iterable<Item>,
    work: (copy: MutantCopy, item: Item) => Promise<Result>,
  ) => {
    const waiting = numbered(items);
    const results: Result[] = [];
    async function onOneCopy(): Promise<void> {
      let next = waiting.next();
      if (next.done) return;
      await withCopy(`${name} ${randomId(3)}`, async (copy) => {
        for (; !next.done; next = waiting.next()) results[next.value.at] = await work(copy, next.value.item);
      });
    }
    await allEnded(Array.from({ length: (await countFreeCores(bench, jobs)) || 1 }, onOneCopy));
    return results;
  };
}
