import { fileChanges, treeOf } from '../../core/index.ts';
import {
  applyTextEdits,
  changesIn,
  parse,
  sitesOf,
  type Node,
  type ParsedFile,
  type ShapeMatcher,
  type Site,
} from '../../source/index.ts';
import { joinTokens, sharedEnds, tokensOf, withoutImports } from './tokens.ts';

/** The number of tokens on each side of a change that the commit must not have touched. */
const CONTEXT_TOKENS = 5;

/** One file before and after a fix. */
export interface FileVersions {
  buggy: ParsedFile;
  fixed: ParsedFile;
}

export const changedBlocks = ({ buggy, fixed }: FileVersions) =>
  fileChanges(treeOf({ file: buggy.text }), treeOf({ file: fixed.text }))[0]?.blocks ?? [];

/** Returns the sites in the fixed code at which a shape's wrong code equals the code before the fix. */
export function sitesUndoingFix(pair: FileVersions, shapes: ShapeMatcher[]): Site[] {
  const { buggy, fixed } = pair;
  const blocks = changedBlocks(pair);
  const isTouched = (node: Node) => {
    const { start, end } = node.range();
    return blocks.some(({ newAt, added }) => start.line <= newAt + added.length && end.line >= newAt - 1);
  };
  const changes = changesIn(fixed, shapes, isTouched);

  if (!changes.length) return [];

  const right = tokensOf(fixed);
  const [before, after] = [joinTokens(tokensOf(buggy)), joinTokens(right)];
  const gained = (run: string) => after.split(run).length - before.split(run).length;
  return sitesOf(fixed, changes).filter((site) => {
    const wrong = tokensOf(parse(fixed.path, applyTextEdits(fixed.text, { ...site, text: site.wrong })));
    const [head, tail] = sharedEnds(right, wrong);
    const [was, is] = [wrong, right].map((tokens) =>
      joinTokens(tokens.slice(Math.max(0, head - CONTEXT_TOKENS), tokens.length - tail + CONTEXT_TOKENS)),
    );
    return gained(was ?? '') < 0 && gained(is ?? '') > 0;
  });
}

/** Returns a site of the shape that reproduces the whole buggy file, ignoring layout, comments and imports. */
export function roundTrip(pair: FileVersions, shape: ShapeMatcher): Site | undefined {
  const { buggy, fixed } = pair;
  const code = (source: ParsedFile) => joinTokens(withoutImports(source));
  return sitesUndoingFix(pair, [shape]).find(
    (site) =>
      code(parse(fixed.path, applyTextEdits(fixed.text, { ...site, text: site.wrong }))) === code(buggy),
  );
}
