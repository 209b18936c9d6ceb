// Rewrites clean code without changing its behaviour, to make the alternative fixes that a case's checks must accept.
import { changedPaths, type Tree } from '../../core/index.ts';
import { newLineAt, replaceNode, type TextEdit } from './edit.ts';
import { withEdits } from './plant.ts';
import { isPure } from './pure.ts';
import type { Site } from './sites.ts';
import {
  endOf,
  field,
  findKinds,
  FUNCTIONS,
  is,
  nodeAround,
  operatorOf,
  parentOf,
  partsOf,
  PRIMARIES,
  selfAndAncestors,
  sourceIn,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

type Rewrite = (node: Node, source: ParsedFile) => TextEdit | undefined;

const MAX_ALTERNATIVES = 6;
const MIRRORS: Record<string, string> = {
  '<': '>',
  '>': '<',
  '<=': '>=',
  '>=': '<=',
  '===': '===',
  '!==': '!==',
};

const semicolon = ({ text }: ParsedFile) => (/;\r?$/m.test(text) ? ';' : '');
const indentStep = ({ text }: ParsedFile) => /^(?:\t| {2,4})(?=\S)/m.exec(text)?.[0] ?? '  ';

function block(source: ParsedFile, at: Node, statement: string): string {
  const [line, step] = [newLineAt(source, startOf(at)), indentStep(source)];
  // Indenting would change the text of a template.
  const body = statement.includes('`') ? statement : statement.replace(/\n(?=[^\r\n])/g, `\n${step}`);
  return `{${line}${step}${body}${line}}`;
}

const mirrorComparison: Rewrite = (node) => {
  const [left, right, mirror] = [field(node, 'left'), field(node, 'right'), MIRRORS[operatorOf(node)]];
  if (!left || !right || !mirror || !isPure(node)) return undefined;
  const isTight = (side: Node) =>
    is(side, ...PRIMARIES, 'number', 'unary_expression') || /^[-+*/%]$/.test(operatorOf(side));
  return isTight(left) && isTight(right)
    ? replaceNode(node, `${right.text()} ${mirror} ${left.text()}`)
    : undefined;
};

const swapBranches: Rewrite = (node) => {
  const [test, yes, no] = ['condition', 'consequence', 'alternative'].map((name) => field(node, name));
  if (!is(node, 'ternary_expression') || !test || !yes || !no) return undefined;
  const opposite = is(test, ...PRIMARIES) ? `!${test.text()}` : `!(${test.text()})`;
  return replaceNode(node, `${opposite} ? ${no.text()} : ${yes.text()}`);
};

const nameResult: Rewrite = (node, source) => {
  const [value] = partsOf(node);
  if (!is(node, 'return_statement') || !is(parentOf(node), 'statement_block') || !value) return undefined;
  // If the function has a declared return type, a literal moved into a variable would lose that type.
  const fn = selfAndAncestors(node).find((each) => is(each, ...FUNCTIONS));
  const isInferred = is(fn, 'function_declaration') && !field(fn, 'return_type');
  if (/tsx?$/.test(source.path) && !isInferred) return undefined;
  const name = ['result', 'outcome', 'answer'].find((each) => !source.text.includes(each));
  const [end, line] = [semicolon(source), newLineAt(source, startOf(node))];
  return name
    ? replaceNode(node, `const ${name} = ${value.text()}${end}${line}return ${name}${end}`)
    : undefined;
};

const spellOutArrow: Rewrite = (node, source) => {
  const body = field(node, 'body');
  if (!is(node, 'arrow_function') || !body || is(body, 'statement_block')) return undefined;
  const value =
    body.text().startsWith('({') && is(body, 'parenthesized_expression') ? partsOf(body)[0] : body;
  const arrow = source.text.lastIndexOf('=>', startOf(body));
  const text = `=> ${block(source, node, `return ${value?.text()}${semicolon(source)}`)}`;
  return { start: arrow, end: endOf(body), text };
};

const braceBranch: Rewrite = (node, source) => {
  const branch = field(node, 'consequence');
  if (!is(node, 'if_statement') || !branch || is(branch, 'statement_block')) return undefined;
  return {
    start: endOf(field(node, 'condition') ?? branch),
    end: endOf(branch),
    text: ` ${block(source, node, branch.text())}`,
  };
};

const spellOutProperty: Rewrite = (node) =>
  is(node, 'shorthand_property_identifier') && node.text() !== '__proto__'
    ? replaceNode(node, `${node.text()}: ${node.text()}`)
    : undefined;

const REWRITES = [mirrorComparison, swapBranches, nameResult, spellOutArrow, braceBranch, spellOutProperty];
const REWRITABLE_KINDS = [
  'binary_expression',
  'ternary_expression',
  'return_statement',
  'arrow_function',
  'if_statement',
  'shorthand_property_identifier',
];

/**
 * Returns variants of the clean tree, each with the code at or near the site rewritten in an equivalent way. Nearest
 * first.
 */
export function alternatives(tree: Tree, site: Site): Tree[] {
  const source = sourceIn(tree, site.file);
  if (!source) throw new Error(`${site.id} is not a site of this tree.`);
  const range = nodeAround(source.root, site.start, site.end);
  const around = selfAndAncestors(range);
  const body = around.find((node) => is(node, 'statement_block'));
  const distance = (node: Node) => Math.abs(node.range().start.line + 1 - site.line);
  const inside = (node?: Node) =>
    node ? findKinds(node, ...REWRITABLE_KINDS).sort((a, b) => distance(a) - distance(b)) : [];

  const edits = [...inside(range), ...around, ...inside(body)].flatMap((node) =>
    REWRITES.flatMap((rewrite) => rewrite(node, source) ?? []),
  );
  const clean = source.text.slice(site.start, site.end);
  // A fallback that fits every site. TypeScript allows an unused left operand of a comma only if it is `void`.
  edits.push({ ...site, text: site.kind === 'block' ? block(source, range, clean) : `(void 0, ${clean})` });
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.text}`, edit]));
  return [...distinct.values()]
    .flatMap((edit) => withEdits(tree, site.file, [edit]) ?? [])
    .filter((other) => changedPaths(tree, other).length)
    .slice(0, MAX_ALTERNATIVES);
}
