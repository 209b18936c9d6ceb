// Which version of the app a reproduction's steps run on.
import {
  applyPatch,
  InputError,
  lastReproducedTreeId,
  treeFile,
  type Applied,
  type RunningJob,
  type Store,
  type Tree,
} from '../../core/index.ts';
import { HOST_FILE, hostWithCurrentTree, type Host } from '../../source/index.ts';

/** A report is about the app as it is now. Only if its folder cannot be read is the tree that was added tested. */
export const hostToTest = (
  store: Store,
  reference: string,
  named: Host,
  from?: string,
): Promise<{ host: Host; warning?: string }> =>
  hostWithCurrentTree(store, reference, named, from).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return { host: named, warning: `The app is tested as it was when it was added. ${error.message}` };
  });

/**
 * The tree that a fix is for, and the fix on it. That is the app as it is now, unless the fix fits only an earlier
 * tree, as when it has been made in the app's own folder.
 */
export async function treeToFix(
  job: RunningJob,
  dir: string,
  { host, named }: { host: Host; named: Host },
  patch: Buffer,
): Promise<{ buggy: Tree; applied: Applied }> {
  async function fixOn(tree: Tree) {
    const buggy = new Map(tree).set(HOST_FILE, treeFile(host.text));
    return { buggy, applied: await applyPatch(buggy, patch, (path) => host.scope.isSource(path)) };
  }
  const now = await fixOn(host.tree);
  if (now.applied.ok) return now;
  const failed = await failedTree(job.store, dir);
  const earlier = await fixOn(failed ?? named.tree);
  if (!earlier.applied.ok) return now;
  const when = failed ? 'the check was pinned' : 'it was added';
  job.warn(
    `The fix does not apply to the app as it is now, so it is tried on the app as it was when ${when}.`,
  );
  return earlier;
}

async function failedTree(store: Store, dir: string): Promise<Tree | undefined> {
  const id = await lastReproducedTreeId(store, dir);
  return id === undefined ? undefined : store.blobs.getTree(id);
}
