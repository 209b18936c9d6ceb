// Near misses are small changes to the fixed code, of the kinds that wrong fixes have. They test a case's record.
import { fileChanges, type Tree } from '../../core/index.ts';
import { lineStartsOf, replaceNode } from './edit.ts';
import { nearMissTexts } from './near-miss-rules.ts';
import { changesIn, sitesOf, type ShapeMatcher, type Site } from './sites.ts';
import {
  canonicalNode,
  endOf,
  EXPRESSIONS,
  field,
  findKinds,
  FUNCTIONS,
  is,
  nodeAround,
  partsOf,
  selfAndAncestors,
  sourceIn,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

export interface NearMissSites {
  /** In the changed functions and in the constants that those use, nearest to the change first. */
  inside: Site[];
  /** In the rest of the changed files, nearest first. */
  around: Site[];
  /** The text of the code that `inside` covers. */
  code: string;
}

/** A function of more lines is a module in all but name, as one that registers every route is. */
const MAX_FUNCTION_LINES = 80;
/** `around` reaches so many characters to either side of a change. */
const AROUND_CHARS = 3000;

/** The grammar for `.ts` files has no JSX, and refuses a search that names it. */
const SEARCHED_KINDS = EXPRESSIONS.filter((kind) => !kind.startsWith('jsx_'));

const lineCount = (node: Node) => node.range().end.line - node.range().start.line + 1;

/** The outermost function of ordinary size around a range, or else the top-level statement or innermost function. */
function changedUnit({ root }: ParsedFile, start: number, end: number): Node[] {
  const nodes = selfAndAncestors(nodeAround(root, start, end));
  const functions = nodes.filter((node) => is(node, ...FUNCTIONS));
  const unit =
    functions.findLast((node) => lineCount(node) <= MAX_FUNCTION_LINES) ?? functions[0] ?? nodes.at(-2);
  return unit ? [unit] : partsOf(root).filter((node) => startOf(node) < end && endOf(node) > start);
}

/** The top-level constants that some of these nodes name. */
function constantsUsedBy({ root }: ParsedFile, units: Node[]): Node[] {
  const names = new Set(units.flatMap((unit) => findKinds(unit, 'identifier')).map((node) => node.text()));
  return partsOf(root)
    .flatMap((statement) => partsOf(field(statement, 'declaration') ?? statement))
    .filter((node) => is(node, 'variable_declarator') && names.has(field(node, 'name')?.text() ?? ''))
    .filter((node) => is(field(node, 'value'), 'number', 'string', 'regex', 'array', 'binary_expression'));
}

/** `shapes` add their own changes, which cover SQL and the like. */
export function nearMissSites(fixed: Tree, buggy: Tree, shapes: ShapeMatcher[]): NearMissSites {
  const ranked: { site: Site; isInside: boolean; distance: number }[] = [];
  const code: string[] = [];
  for (const { path, blocks } of fileChanges(fixed, buggy)) {
    const source = sourceIn(fixed, path);
    if (!source) continue;
    const offsetOf = (line: number) => lineStartsOf(source)[line] ?? source.text.length;
    const ranges = blocks.map(({ oldAt, removed }) => {
      // Where the bug only adds lines, the line before them stands for the place.
      const [start, end] = removed.length
        ? [offsetOf(oldAt), offsetOf(oldAt + removed.length)]
        : [offsetOf(Math.max(0, oldAt - 1)), offsetOf(oldAt)];
      const text = source.text.slice(start, end);
      return {
        start: end - text.trimStart().length,
        end: Math.max(end - text.trimStart().length, start + text.trimEnd().length),
      };
    });
    const changed = ranges
      .flatMap(({ start, end }) => changedUnit(source, start, end))
      .filter((node) => !is(node, 'import_statement'));
    const units = [...changed, ...constantsUsedBy(source, changed)];
    code.push(...new Set(units.map((unit) => unit.text())));

    const isInside = (at: number) => units.some((unit) => startOf(unit) <= at && at < endOf(unit));
    const distance = (at: number) =>
      Math.min(...ranges.map(({ start, end }) => Math.max(0, start - at, at - end)));
    const isWanted = (node: Node) => isInside(startOf(node)) || distance(startOf(node)) < AROUND_CHARS;
    const own = findKinds(source.root, ...SEARCHED_KINDS)
      .filter(isWanted)
      .map((node) => canonicalNode(source, node))
      .flatMap((node) =>
        nearMissTexts(node).map((text) => ({
          shape: { id: 'near-miss', family: '' },
          edit: replaceNode(node, text),
        })),
      );
    for (const site of sitesOf(source, [...own, ...changesIn(source, shapes, isWanted)])) {
      const at = offsetOf(site.line - 1);
      ranked.push({ site, isInside: isInside(site.start), distance: distance(Math.max(at, site.start)) });
    }
  }
  ranked.sort((a, b) => a.distance - b.distance);
  const sites = (wanted: boolean) =>
    ranked.filter(({ isInside }) => isInside === wanted).map(({ site }) => site);
  return { inside: sites(true), around: sites(false), code: code.join('\n') };
}
