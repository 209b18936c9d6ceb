// Turns a fix of one expression into a rule, in which nothing is left that belongs to its app.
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
import { sharedEnds, spelt, tokensIn, withoutImports } from './tokens.ts';

export interface Proposal {
  pattern: string;
  fix: string;
}

/** A rule with more to it than this fits nowhere but where it came from. */
const LONGEST = 60;
const LETTERS = 'ABC';

const GLOBALS = { Array, Boolean, Date, JSON, Map, Math, Number, Object, Promise, RegExp, Set, String, URL };
const FUNCTIONS =
  'parseInt parseFloat isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent';
const BUILT_IN = new Set([
  ...Object.keys(GLOBALS),
  ...`${FUNCTIONS} structuredClone NaN Infinity`.split(' '),
]);
/** These are built in too, but mostly name an app's own fields. */
const EVERYDAY =
  /^(name|values?|keys|link|search|host|hostname|href|port|source|size|origin|hash|username|password)$/;
const METHODS = new Set(
  Object.values(GLOBALS)
    .flatMap((owner) => ('prototype' in owner ? [owner, owner.prototype as object] : [owner]))
    .flatMap((owner) => Object.getOwnPropertyNames(owner))
    .filter((name) => !EVERYDAY.test(name)),
);

/** What the fixed file imports from packages by name. Another app that uses them calls them the same. */
function libraryNames({ root }: ParsedFile): Set<string> {
  const isPackage = (node: Node) =>
    /^['"](?:@[\w-]+\/)?[\w-]+['"]$/.test(field(node, 'source')?.text() ?? '');
  const specifiers = findKinds(root, 'import_statement')
    .filter(isPackage)
    .flatMap((node) => findKinds(node, 'import_specifier'));
  return new Set(specifiers.filter((node) => !field(node, 'alias')).map((node) => node.text()));
}

/** The smallest pairs of expressions that hold the whole change. The first that can be made general is proposed. */
export function propose({ buggy, fixed }: FileVersions): Proposal | undefined {
  const [was = [], now = []] = [buggy, fixed].map(withoutImports);
  const [head, tail] = sharedEnds(was, now);
  const [first, last] = [
    now[Math.min(head, now.length - 1 - tail)],
    now[Math.max(head, now.length - 1 - tail)],
  ];
  if (!first || !last || spelt(was) === spelt(now)) return undefined;
  const library = libraryNames(fixed);

  // Where the fix only took tokens out, either neighbour may be the end of the expression.
  const anchors =
    head + tail < now.length
      ? [[first, last]]
      : [
          [first, first],
          [last, last],
        ];
  const rights = anchors
    .flatMap(([from, to]) => selfAndAncestors(nodeAround(fixed.root, from?.start ?? 0, to?.end ?? 0)))
    .filter((node) => is(node, ...EXPRESSIONS) && !is(node, 'parenthesized_expression'));
  for (const right of rights.sort((a, b) => a.text().length - b.text().length).slice(0, 4)) {
    const from = now.findIndex(({ start }) => start === startOf(right));
    const rest = now.length - 1 - now.findIndex(({ end }) => end === endOf(right));
    const [start, end] = [was[from]?.start, was.at(-1 - rest)?.end];
    if (from > head || rest > tail || start === undefined || end === undefined) continue;
    const wrong = nodesAt(buggy.root, start, end).find((node) => is(node, ...EXPRESSIONS));
    const proposal = wrong && generalised(right, wrong, library);
    if (proposal) return proposal;
  }
  return undefined;
}

const keyOf = (node: Node) => spelt(tokensIn(node.text()));
const below = (node: Node): Node[] => [node, ...partsOf(node).flatMap(below)];
const NAMES = [
  'identifier',
  'property_identifier',
  'shorthand_property_identifier',
  'type_identifier',
  'this',
];

function generalised(right: Node, wrong: Node, library: Set<string>): Proposal | undefined {
  const isOwnLeaf = (node: Node) => {
    const text = node.text();
    if (is(node, 'property_identifier')) return !METHODS.has(text);
    if (is(node, ...NAMES)) return !BUILT_IN.has(text) && !library.has(text);
    if (is(node, 'number')) return !/^[01]$/.test(text);
    return is(node, 'string', 'template_string', 'regex')
      ? text.length > 2
      : /^jsx_/.test(String(node.kind()));
  };
  const isOwn = (node: Node) => below(node).some(isOwnLeaf);
  /** A built-in method stays with its call, since it tells where the shape fits. */
  const canHide = (node: Node) =>
    isOwn(node) &&
    is(node, ...EXPRESSIONS, 'property_identifier') &&
    !(isField(node, 'function') && METHODS.has(field(node, 'property')?.text() ?? ''));
  const inRight = new Set(below(right).filter(canHide).map(keyOf));
  const variables = new Map<string, string>();
  const hidden = (node: Node): TextEdit => {
    const name = variables.get(keyOf(node)) ?? `$${LETTERS[variables.size] ?? 'TOO_MANY'}`;
    variables.set(keyOf(node), name);
    return replaceNode(node, name);
  };
  const hide = (root: Node, isChosen: (node: Node) => boolean): string | undefined => {
    const walk = (node: Node): (TextEdit | undefined)[] => {
      if (canHide(node) && isChosen(node)) return [hidden(node)];
      return isOwnLeaf(node) ? [undefined] : partsOf(node).flatMap(walk);
    };
    const edits = walk(root);
    const at = startOf(root);
    const shifted = edits.flatMap((edit) =>
      edit ? { ...edit, start: edit.start - at, end: edit.end - at } : [],
    );
    return edits.every(Boolean) ? applyTextEdits(root.text(), ...shifted) : undefined;
  };

  const fix = hide(wrong, (node) => inRight.has(keyOf(node)));
  const shared = new Set(variables.keys());
  // What only the right code has is hidden as it comes: a name, or a chain of names.
  const isChain = (node: Node) =>
    !below(node).some(
      (each) => shared.has(keyOf(each)) || is(each, 'call_expression', 'binary_expression'),
    ) && !!parentOf(node);
  const pattern = hide(right, (node) => shared.has(keyOf(node)) || isChain(node));
  if (!fix || !pattern || !shared.size) return undefined;
  // Where the pattern fits, nothing says that another name is imported.
  const isImported = (name: string) => tokensIn(pattern).some(({ text }) => text === name);
  if (tokensIn(fix).some(({ text }) => library.has(text) && !isImported(text))) return undefined;
  return isTelling(tidy(pattern), tidy(fix)) ? renamed(tidy(pattern), tidy(fix)) : undefined;
}

const tidy = (code: string) =>
  code
    .replace(/\s+/g, ' ')
    .replace(/,? (?=[)\]])|(?<=[([]) | (?=\??\.\w)/g, '')
    .replaceAll('"', "'");

/** A rule must say more than "a call" or "a field", and its two sides must differ in an operator or a known name. */
function isTelling(pattern: string, fix: string): boolean {
  const marks = (code: string) =>
    tokensIn(code).filter(({ text }) => !/^(\$[A-Z]|[()[\]{},.:'])$/.test(text));
  const isPlain = (code: string) => code.length <= LONGEST && !/TOO_MANY|\/[/*]|\breturn\b/.test(code);
  return (
    [pattern, fix].every(isPlain) && marks(pattern).length > 0 && spelt(marks(pattern)) !== spelt(marks(fix))
  );
}

/** Letters in the pattern's order, so that two fixes of one kind give one rule. */
function renamed(pattern: string, fix: string): Proposal {
  const order = [...new Set(pattern.match(/\$[A-Z]/g))];
  const rename = (code: string) =>
    code.replace(/\$[A-Z]/g, (name) => `$${LETTERS[order.indexOf(name)] ?? 'Z'}`);
  return { pattern: rename(pattern), fix: rename(fix) };
}
