import type { ProbeKind } from '../../../contract/case.ts';
import { fileChanges, withoutWhitespace, type Tree } from '../../core/index.ts';
import { withoutComments } from '../detect/files.ts';

/** Returns why a tree would be useless as a probe, or undefined if it is new code. Ignores comments and layout. */
export function whyNoProbe(
  tree: Tree,
  clean: Tree,
  buggy: Tree,
  others: { kind: ProbeKind; tree: Tree }[],
  adviceIfOriginal?: string,
): string | undefined {
  const code = (text: string) => withoutWhitespace(withoutComments(text));
  const equals = (other: Tree) =>
    fileChanges(other, tree).every(({ before, after }) => code(before) === code(after));
  if (equals(buggy)) return 'no code in the source has changed';
  if (equals(clean)) return `it is the original code again${adviceIfOriginal ? `. ${adviceIfOriginal}` : ''}`;
  const duplicate = others.find((other) => equals(other.tree));
  return duplicate && `it is the same as the ${duplicate.kind} fix`;
}
