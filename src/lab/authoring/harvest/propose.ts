// Generalises a fix of one expression into a rule that contains nothing specific to its app.
import {
  applyTextEdits,
  endOf,
  EXPRESSIONS,
  field,
  findKinds,
  is,
  isField,
  nodeAround,
  nodesAt,
  parentOf,
  partsOf,
  replaceNode,
  selfAndAncestors,
  startOf,
  type Node,
  type ParsedFile,
  type TextEdit,
} from '../../source/index.ts';
import type { FileVersions } from './confirm.ts';
import { joinTokens, sharedEnds, tokensIn, withoutImports } from './tokens.ts';

export interface Proposal {
  pattern: string;
  fix: string;
}

/** A longer rule would match only the code that it came from. */
const MAX_PATTERN_CHARS = 60;
const LETTERS = 'ABC';

const GLOBALS = { Array, Boolean, Date, JSON, Map, Math, Number, Object, Promise, RegExp, Set, String, URL };
const FUNCTIONS =
  'parseInt parseFloat isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent';
const BUILT_IN = new Set([
  ...Object.keys(GLOBALS),
  ...`${FUNCTIONS} structuredClone NaN Infinity`.split(' '),
]);
/** These are built-in property names too, but usually name an app's own fields. */
const COMMON_FIELD_NAMES =
  /^(name|values?|keys|link|search|host|hostname|href|port|source|size|origin|hash|username|password)$/;
const METHODS = new Set(
  Object.values(GLOBALS)
    .flatMap((owner) => ('prototype' in owner ? [owner, owner.prototype as object] : [owner]))
    .flatMap((owner) => Object.getOwnPropertyNames(owner))
    .filter((name) => !COMMON_FIELD_NAMES.test(name)),
);

/**
 * Returns the names that the fixed file imports from packages. Other apps that use those packages use the same names.
 */
function libraryNames({ root }: ParsedFile): Set<string> {
  const isPackage = (node: Node) =>
    /^['"](?:@[\w-]+\/)?[\w-]+['"]$/.test(field(node, 'source')?.text() ?? '');
  const specifiers = findKinds(root, 'import_statement')
    .filter(isPackage)
    .flatMap((node) => findKinds(node, 'import_specifier'));
  return new Set(specifiers.filter((node) => !field(node, 'alias')).map((node) => node.text()));
}

/**
 * Tries the smallest pairs of expressions that contain the whole change, and proposes the first that can be
 * generalised.
 */
export function proposeShape({ buggy, fixed }: FileVersions): Proposal | undefined {
  const [buggyTokens = [], fixedTokens = []] = [buggy, fixed].map(withoutImports);
  const [head, tail] = sharedEnds(buggyTokens, fixedTokens);
  const [first, last] = [
    fixedTokens[Math.min(head, fixedTokens.length - 1 - tail)],
    fixedTokens[Math.max(head, fixedTokens.length - 1 - tail)],
  ];
  if (!first || !last || joinTokens(buggyTokens) === joinTokens(fixedTokens)) return undefined;
  const library = libraryNames(fixed);

  // Where the fix only took tokens out, either neighbour may be the end of the expression.
  const anchors =
    head + tail < fixedTokens.length
      ? [[first, last]]
      : [
          [first, first],
          [last, last],
        ];
  const rights = anchors
    .flatMap(([from, to]) => selfAndAncestors(nodeAround(fixed.root, from?.start ?? 0, to?.end ?? 0)))
    .filter((node) => is(node, ...EXPRESSIONS) && !is(node, 'parenthesized_expression'));
  for (const right of rights.sort((a, b) => a.text().length - b.text().length).slice(0, 4)) {
    const from = fixedTokens.findIndex(({ start }) => start === startOf(right));
    const rest = fixedTokens.length - 1 - fixedTokens.findIndex(({ end }) => end === endOf(right));
    const [start, end] = [buggyTokens[from]?.start, buggyTokens.at(-1 - rest)?.end];
    if (from > head || rest > tail || start === undefined || end === undefined) continue;
    const wrong = nodesAt(buggy.root, start, end).find((node) => is(node, ...EXPRESSIONS));
    const proposal = wrong && generalised(right, wrong, library);
    if (proposal) return proposal;
  }
  return undefined;
}

const normalisedText = (node: Node) => joinTokens(tokensIn(node.text()));
const selfAndDescendants = (node: Node): Node[] => [node, ...partsOf(node).flatMap(selfAndDescendants)];
const NAMES = [
  'identifier',
  'property_identifier',
  'shorthand_property_identifier',
  'type_identifier',
  'this',
];

function generalised(right: Node, wrong: Node, library: Set<string>): Proposal | undefined {
  const isAppSpecificLeaf = (node: Node) => {
    const text = node.text();
    if (is(node, 'property_identifier')) return !METHODS.has(text);
    if (is(node, ...NAMES)) return !BUILT_IN.has(text) && !library.has(text);
    if (is(node, 'number')) return !/^[01]$/.test(text);
    return is(node, 'string', 'template_string', 'regex')
      ? text.length > 2
      : /^jsx_/.test(String(node.kind()));
  };
  const isAppSpecific = (node: Node) => selfAndDescendants(node).some(isAppSpecificLeaf);
  /** A built-in method is never replaced by a variable, because it determines where the shape fits. */
  const canBeVariable = (node: Node) =>
    isAppSpecific(node) &&
    is(node, ...EXPRESSIONS, 'property_identifier') &&
    !(isField(node, 'function') && METHODS.has(field(node, 'property')?.text() ?? ''));
  const inRight = new Set(selfAndDescendants(right).filter(canBeVariable).map(normalisedText));
  const variables = new Map<string, string>();
  const asVariable = (node: Node): TextEdit => {
    const name = variables.get(normalisedText(node)) ?? `$${LETTERS[variables.size] ?? 'TOO_MANY'}`;
    variables.set(normalisedText(node), name);
    return replaceNode(node, name);
  };
  const withVariables = (root: Node, isChosen: (node: Node) => boolean): string | undefined => {
    const walk = (node: Node): (TextEdit | undefined)[] => {
      if (canBeVariable(node) && isChosen(node)) return [asVariable(node)];
      return isAppSpecificLeaf(node) ? [undefined] : partsOf(node).flatMap(walk);
    };
    const edits = walk(root);
    const at = startOf(root);
    const shifted = edits.flatMap((edit) =>
      edit ? { ...edit, start: edit.start - at, end: edit.end - at } : [],
    );
    return edits.every(Boolean) ? applyTextEdits(root.text(), ...shifted) : undefined;
  };

  const fix = withVariables(wrong, (node) => inRight.has(normalisedText(node)));
  const shared = new Set(variables.keys());
  // Code that only the right side has becomes a variable if it is a name or a chain of names.
  const isChain = (node: Node) =>
    !selfAndDescendants(node).some(
      (each) => shared.has(normalisedText(each)) || is(each, 'call_expression', 'binary_expression'),
    ) && !!parentOf(node);
  const pattern = withVariables(right, (node) => shared.has(normalisedText(node)) || isChain(node));
  if (!fix || !pattern || !shared.size) return undefined;
  // The fix may use only library names that the pattern has, because other names may not be imported where it matches.
  const isImported = (name: string) => tokensIn(pattern).some(({ text }) => text === name);
  if (tokensIn(fix).some(({ text }) => library.has(text) && !isImported(text))) return undefined;
  return isSpecific(tidy(pattern), tidy(fix)) ? renamed(tidy(pattern), tidy(fix)) : undefined;
}

const tidy = (code: string) =>
  code
    .replace(/\s+/g, ' ')
    .replace(/,? (?=[)\]])|(?<=[([]) | (?=\??\.\w)/g, '')
    .replaceAll('"', "'");

/**
 * Whether a rule is worth keeping: it must match more than any call or field, and its two sides must differ in an
 * operator or a known name.
 */
function isSpecific(pattern: string, fix: string): boolean {
  const significantTokens = (code: string) =>
    tokensIn(code).filter(({ text }) => !/^(\$[A-Z]|[()[\]{},.:'])$/.test(text));
  const isPlain = (code: string) =>
    code.length <= MAX_PATTERN_CHARS && !/TOO_MANY|\/[/*]|\breturn\b/.test(code);
  return (
    [pattern, fix].every(isPlain) &&
    significantTokens(pattern).length > 0 &&
    joinTokens(significantTokens(pattern)) !== joinTokens(significantTokens(fix))
  );
}

/** Names the variables in their order in the pattern, so that two fixes of the same kind give the same rule. */
function renamed(pattern: string, fix: string): Proposal {
  const order = [...new Set(pattern.match(/\$[A-Z]/g))];
  const rename = (code: string) =>
    code.replace(/\$[A-Z]/g, (name) => `$${LETTERS[order.indexOf(name)] ?? 'Z'}`);
  return { pattern: rename(pattern), fix: rename(fix) };
}
