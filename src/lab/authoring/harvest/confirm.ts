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
import { sharedEnds, spelt, tokensOf, withoutImports } from './tokens.ts';

/** The tokens on either side of a change that the commit must have left alone. */
const CONTEXT = 5;

/** One file before and after a fix. */
export interface FileVersions {
  buggy: ParsedFile;
  fixed: ParsedFile;
}

export const blocksOf = ({ buggy, fixed }: FileVersions) =>
  fileChanges(treeOf({ file: buggy.text }), treeOf({ file: fixed.text }))[0]?.blocks ?? [];

/** The sites of the fixed code at which a shape's wrong code is what stood there before the fix. */
export function turnedBack(pair: FileVersions, shapes: ShapeMatcher[]): Site[] {
  const { buggy, fixed } = pair;
  const blocks = blocksOf(pair);
  const isTouched = (node: Node) => {
    const { start, end } = node.range();
    return blocks.some(({ newAt, added }) => start.line <= newAt + added.length && end.line >= newAt - 1);
  };
  const changes = changesIn(fixed, shapes, isTouched);

  if (!changes.length) return [];

  const right = tokensOf(fixed);
  const [before, after] = [spelt(tokensOf(buggy)), spelt(right)];
  const gained = (run: string) => after.split(run).length - before.split(run).length;
  return sitesOf(fixed, changes).filter((site) => {
    const wrong = tokensOf(parse(fixed.path, applyTextEdits(fixed.text, { ...site, text: site.wrong })));
    const [head, tail] = sharedEnds(right, wrong);
    const [was, is] = [wrong, right].map((tokens) =>
      spelt(tokens.slice(Math.max(0, head - CONTEXT), tokens.length - tail + CONTEXT)),
    );
    return gained(was ?? '') < 0 && gained(is ?? '') > 0;
  });
}

/** Whether one site of the shape gives the whole buggy file, but for layout and comments. */
export function roundTrip(pair: FileVersions, shape: ShapeMatcher): Site | undefined {
  const { buggy, fixed } = pair;
  const code = (source: ParsedFile) => spelt(withoutImports(source));
  return turnedBack(pair, [shape]).find(
    (site) =>
      code(parse(fixed.path, applyTextEdits(fixed.text, { ...site, text: site.wrong }))) === code(buggy),
  );
}
