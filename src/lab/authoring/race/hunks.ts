import { structuredPatch } from 'diff';
import { changedPaths, treeFile, type Tree, type TreeFile } from '../../core/index.ts';

/** For each hunk of a bug that has several, the buggy tree with that hunk alone undone. */
export function eachHunkUndone(clean: Tree, buggy: Tree): Tree[] {
  const trees = changedPaths(clean, buggy).flatMap((path) =>
    undoings(clean.get(path), buggy.get(path)).map((file) => {
      const tree = new Map(buggy);
      if (file) tree.set(path, file);
      else tree.delete(path);
      return tree;
    }),
  );
  return trees.length > 1 ? trees : [];
}

/** A new, deleted or binary file is one hunk. Latin-1 keeps every byte as it is. */
function undoings(before?: TreeFile, after?: TreeFile): (TreeFile | undefined)[] {
  if (!before || !after || before.bytes.includes(0) || after.bytes.includes(0)) return [before];
  const [old = '', now = ''] = [before, after].map(({ bytes }) => bytes.toString('latin1'));
  const hunks = structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength: 5000 })?.hunks;
  if (!hunks?.length) return [before];
  const linesOf = (text: string) => text.split(/(?<=\n)/);
  return hunks.map(({ oldStart, oldLines, newStart, newLines }) => {
    const restored = linesOf(old)
      .slice(oldStart - 1, oldStart - 1 + oldLines)
      .join('');
    const text = linesOf(now)
      .toSpliced(newStart - 1, newLines, restored)
      .join('');
    return treeFile(Buffer.from(text, 'latin1'), after.executable);
  });
}
