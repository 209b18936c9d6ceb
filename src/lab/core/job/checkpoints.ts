// Named state that a job saves in its journal, so that a job which resumes the work need not pay for it again.
import type { Store } from '../store/store.ts';
import type { Tree } from '../tree/tree.ts';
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

/** Returns the job's checkpoints. Each `scope`, such as a lane, has its own names. */
export async function openCheckpoints(job: RunningJob, scope: string): Promise<Checkpoints> {
  const earlier = await readResumedEntries(job, 'checkpoint');
  const newest = new Map(earlier.map(({ name, state }) => [name, state]));
  const fullName = (name: string) => `${scope}: ${name}`;
  return {
    async load<State>(name: string) {
      const hash = newest.get(fullName(name));
      return hash ? ((await readState(job.store, hash)) as State) : undefined;
    },
    async save(name, state) {
      job.assertUnbroken();
      const hash = await writeState(job.store, state);
      if (newest.get(fullName(name)) === hash) return;
      newest.set(fullName(name), hash);
      job.emit({ type: 'checkpoint', name: fullName(name), state: hash });
    },
  };
}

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

async function writeState({ blobs }: Store, state: unknown): Promise<string> {
  const trees: Tree[] = [];
  const json = JSON.stringify(state, (_, value: unknown) =>
    value instanceof Map ? { $tree: trees.push(value as Tree) - 1 } : value,
  );
  const stored: StoredState = { json, trees: [] };
  for (const tree of trees) stored.trees.push(await blobs.putTree(tree));
  return blobs.put(JSON.stringify(stored));
}

async function readState({ blobs }: Store, hash: string): Promise<unknown> {
  const stored = JSON.parse((await blobs.get(hash)).toString()) as StoredState;
  const trees = await Promise.all(stored.trees.map((id) => blobs.getTree(id)));
  return JSON.parse(stored.json, (_, value: unknown) =>
    value instanceof Object && '$tree' in value ? trees[Number(value.$tree)] : value,
  );
}
