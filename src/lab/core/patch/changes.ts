import { diffArrays } from 'diff';
import { changedPaths, type Tree } from '../tree/tree.ts';
import { decodeText } from '../util/decode.ts';

/** One run of changed lines. `oldAt` and `newAt` count lines from 0. */
export interface Block {
  oldAt: number;
  newAt: number;
  removed: string[];
  added: string[];
}

/** A changed file as text with LF line ends. A missing or binary side is empty. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
  blocks: Block[];
}

export function fileChanges(clean: Tree, buggy: Tree): FileChange[] {
  return changedPaths(clean, buggy).map((path) => {
    const [before = '', after = ''] = [clean, buggy].map((tree) => {
      const bytes = tree.get(path)?.bytes;
      return !bytes || bytes.includes(0) ? '' : decodeText(bytes);
    });
    return { path, before, after, blocks: diffLines(before.split('\n'), after.split('\n')) };
  });
}

function diffLines(before: string[], after: string[]): Block[] {
  const parts = diffArrays(before, after, { maxEditLength: 5_000 });
  if (!parts) return [{ oldAt: 0, newAt: 0, removed: before, added: after }];
  const blocks: Block[] = [];
  let [oldAt, newAt] = [0, 0];
  let current: Block | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) current = undefined;
    else {
      if (!current) blocks.push((current = { oldAt, newAt, removed: [], added: [] }));
      current[added ? 'added' : 'removed'] = value;
    }
    if (!added) oldAt += value.length;
    if (!removed) newAt += value.length;
  }
  return blocks;
}

export const withoutWhitespace = (text: string): string => text.replace(/\s+/g, '');
