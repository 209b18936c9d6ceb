import { structuredPatch } from 'diff';
import { changedPaths, treeFile, type Tree, type TreeFile } from '../../core/index.ts';

/** Returns, for each hunk of the bug, the buggy tree with only that hunk undone. A bug of one hunk gives none. */
export function eachHunkUndone(clean: Tree, buggy: Tree): Tree[] {
  const trees = changedPaths(clean, buggy).flatMap((path) =>
    revertEachHunk(clean.get(path), buggy.get(path)).map((file) => {
      const tree = new Map(buggy);
      if (file) tree.set(path, file);
      else tree.delete(path);
      return tree;
    }),
  );
  return trees.length > 1 ? trees : [];
}

/** A new, deleted or binary file counts as one hunk. The text is decoded as Latin-1, which preserves every byte. */
function revertEachHunk(before?: TreeFile, after?: TreeFile): (TreeFile | undefined)[] {
  if (!before || !after || before.bytes.includes(0) || after.bytes.includes(0)) return [before];
  const [oldText = '', newText = ''] = [before, after].map(({ bytes }) => bytes.toString('latin1'));
  const hunks = structuredPatch('', '', oldText, newText, '', '', { context: 3, maxEditLength: 5000 })?.hunks;
  if (!hunks?.length) return [before];
  const splitLines = (text: string) => text.split(/(?<=\n)/);
  return hunks.map(({ oldStart, oldLines, newStart, newLines }) => {
    const restored = splitLines(oldText)
      .slice(oldStart - 1, oldStart - 1 + oldLines)
      .join('');
    const text = splitLines(newText)
      .toSpliced(newStart - 1, newLines, restored)
      .join('');
    return treeFile(Buffer.from(text, 'latin1'), after.executable);
  });
}
