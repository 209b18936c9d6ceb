// A formatter joins a list or a short call chain onto one line once it fits. A planted change that shortens one must do
// the same.
import { lineStart, replaceNode, type TextEdit } from './edit.ts';
import { endOf, field, findKinds, is, parentOf, startOf, type Node, type ParsedFile } from './syntax.ts';

const KINDS = ['arguments', 'array', 'named_imports', 'formal_parameters', 'call_expression'];
const MIN_LINE_WIDTH = 80;

/**
 * Returns an edit that joins such lines. Returns undefined if there are none, or if the clean file does not join them
 * either.
 */
export function foldLines(clean: ParsedFile, changed: ParsedFile): TextEdit | undefined {
  // Strings and comments may overrun the formatter's width.
  const plain = clean.text.split(/\r?\n/).filter((line) => !/['"`/*]/.test(line));
  const width = plain.reduce((max, { length }) => Math.max(max, length), MIN_LINE_WIDTH);
  const [fold] = foldsIn(changed, width);
  return fold && !foldsIn(clean, width).length ? fold : undefined;
}

function foldsIn(source: ParsedFile, width: number): TextEdit[] {
  const { root, text } = source;
  return findKinds(root, ...KINDS).flatMap((node) => {
    const { start, end } = node.range();
    if (start.line === end.line || end.line - start.line > 12 || !mayFold(node)) return [];
    const folded = node
      .text()
      .replace(/,?\s*\n\s*(?=[)\]])|(?<=[([])\s*\n\s*|\s*\n\s*(?=\??\.\w)/g, '')
      .replace(/,(?=\s*\n\s*\})/, '')
      .replace(/\s*\n\s*/g, ' ');
    const before = startOf(node) - lineStart(source, startOf(node));
    const after = /.*/.exec(text.slice(endOf(node)))?.[0].length ?? 0;
    return before + folded.length + after <= width ? [replaceNode(node, folded)] : [];
  });
}

function mayFold(node: Node): boolean {
  if (/<\/|\/>/.test(node.text())) return false;
  const kept = findKinds(node, 'comment', 'statement_block', 'object', 'template_string', 'string');
  if (kept.some((each) => is(each, 'comment') || each.text().includes('\n'))) return false;
  return (
    findKinds(node, 'call_expression').every((call) => callsIn(call) <= 2) &&
    !is(parentOf(node), 'member_expression')
  );
}

/**
 * Counts the calls in a chain. Formatters keep a chain of more than two calls on several lines, even if it would fit on
 * one.
 */
const callsIn = (node?: Node): number =>
  node ? Number(is(node, 'call_expression')) + callsIn(field(node, 'function') ?? field(node, 'object')) : 0;
