// A three-way merge of trees, as git does it.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  changedPaths,
  git,
  gitFault,
  inTempFolder,
  treeFile,
  type Tree,
  type TreeFile,
} from '../../core/index.ts';

const LABELS = ['your edit', 'before', 'the app now'] as const;

export const hasConflictMarks = ({ bytes }: TreeFile): boolean =>
  bytes.includes(`<<<<<<< ${LABELS[0]}`) || bytes.includes(`>>>>>>> ${LABELS[2]}`);

export interface Merged {
  tree: Tree;
  /**
   * A conflicting text file holds both sides between markers. Any other file has the app's side, with the edit beside
   * it as `.orig`.
   */
  conflicts: string[];
}

/** `edited` with the changes from `before` to `now`. */
export async function mergeTrees(before: Tree, edited: Tree, now: Tree): Promise<Merged> {
  const tree = new Map(edited);
  const conflicts: string[] = [];
  const put = (path: string, file: TreeFile | undefined) => (file ? tree.set(path, file) : tree.delete(path));
  for (const path of changedPaths(before, now)) {
    const [old, mine, theirs] = [before.get(path), edited.get(path), now.get(path)];
    if (mine?.hash === old?.hash || mine?.hash === theirs?.hash) put(path, theirs);
    else if (mine && theirs && ![old, mine, theirs].some((file) => file?.bytes.includes(0))) {
      const { bytes, isClean } = await mergeText(mine.bytes, old?.bytes ?? Buffer.alloc(0), theirs.bytes);
      put(path, treeFile(bytes, mine.executable === old?.executable ? theirs.executable : mine.executable));
      if (!isClean) conflicts.push(path);
    } else {
      put(path, theirs);
      let kept = `${path}.orig`;
      while (tree.has(kept)) kept += '.orig';
      put(kept, mine);
      conflicts.push(path);
    }
  }
  return { tree, conflicts };
}

const mergeText = (...sides: [mine: Buffer, old: Buffer, theirs: Buffer]) =>
  inTempFolder(async (dir) => {
    for (const [index, bytes] of sides.entries()) await writeFile(join(dir, `${index}`), bytes);
    const labels = LABELS.flatMap((label) => ['-L', label]);
    const result = await git(dir, ['merge-file', '--stdout', ...labels, '0', '1', '2']);
    // git also exits with an error when there are conflicts, and then still prints the merged text.
    if (!result.ok && !result.stdout.length) throw gitFault(result);
    return { bytes: result.stdout, isClean: result.ok };
  });
