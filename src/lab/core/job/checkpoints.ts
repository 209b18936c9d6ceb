// Named state that a job saves in its journal, so that a job which resumes the work need not pay for it again.
import type { Store } from '../store/store.ts';
import { treeId, type Tree } from '../tree/tree.ts';
import type { RunningJob } from './job.ts';
import { readResumedEntries } from './resume.ts';

/** The state is JSON, except that any `Map` in it must be a `Tree`. */
export interface Checkpoints {
  /** Returns the newest state with this name, from this job or one that it resumed. */
  load<State>(name: string): Promise<State | undefined>;
  /** Throws if the job has been stopped: a step that ended after that may have been cut short. */
  save(name: string, state: unknown): Promise<void>;
}

/** For work that starts again from its beginning after a stop. */
export const NO_CHECKPOINTS: Checkpoints = {
  load: () => Promise.resolve(undefined),
  save: () => Promise.resolve(),
};

export async function openCheckpoints(job: RunningJob): Promise<Checkpoints> {
  const earlier = await readResumedEntries(job, 'checkpoint');
  const newest = new Map(earlier.map(({ name, state }) => [name, state]));
  const storedTrees = new Map<string, string>();
  return {
    async load<State>(name: string) {
      const hash = newest.get(name);
      return hash ? ((await readState(job.store, hash)) as State) : undefined;
    },
    async save(name, state) {
      job.assertUnbroken();
      const hash = await writeState(job.store, state, storedTrees);
      if (newest.get(name) === hash) return;
      newest.set(name, hash);
      job.emit({ type: 'checkpoint', name, state: hash });
    },
  };
}

/** Gives a part of the work, such as a lane, checkpoint names of its own. */
export const scopedCheckpoints = (checkpoints: Checkpoints, scope: string): Checkpoints => ({
  load: (name) => checkpoints.load(`${scope}: ${name}`),
  save: (name, state) => checkpoints.save(`${scope}: ${name}`, state),
});

/** Returns the saved result of a step, or runs the step and saves its result. */
export async function runOnce<Result extends object>(
  checkpoints: Checkpoints,
  name: string,
  step: () => Promise<Result>,
): Promise<Result> {
  const saved = await checkpoints.load<Result>(name);
  if (saved) return saved;
  const result = await step();
  await checkpoints.save(name, result);
  return result;
}

/** In `json`, each tree is replaced by `{ $tree: <its index in trees> }`. */
interface StoredState {
  json: string;
  trees: string[];
}

/** `storedTrees` maps the id of each tree that is already stored to its blob, since storing one touches all its files. */
async function writeState(
  { blobs }: Store,
  state: unknown,
  storedTrees: Map<string, string>,
): Promise<string> {
  const trees: Tree[] = [];
  const json = JSON.stringify(state, (_, value: unknown) =>
    value instanceof Map ? { $tree: trees.push(value as Tree) - 1 } : value,
  );
  const stored: StoredState = { json, trees: [] };
  for (const tree of trees) {
    const id = treeId(tree);
    const blob = storedTrees.get(id) ?? (await blobs.putTree(tree));
    storedTrees.set(id, blob);
    stored.trees.push(blob);
  }
  return blobs.put(JSON.stringify(stored));
}

async function readState({ blobs }: Store, hash: string): Promise<unknown> {
  const stored = JSON.parse((await blobs.get(hash)).toString()) as StoredState;
  const trees = await Promise.all(stored.trees.map((id) => blobs.getTree(id)));
  return JSON.parse(stored.json, (_, value: unknown) =>
    value instanceof Object && '$tree' in value ? trees[Number(value.$tree)] : value,
  );
}
