// A formatter puts a list or a short chain on one line once it fits there, so a change that shortens one must too.
import { lineStart, over, type TextEdit } from './edit.ts';
import { endOf, field, findKinds, is, parentOf, startOf, type Node, type ParsedFile } from './syntax.ts';

const KINDS = ['arguments', 'array', 'named_imports', 'formal_parameters', 'call_expression'];
const NARROWEST = 80;

/** Nothing for a file that keeps such lines apart elsewhere. */
export function foldLines(clean: ParsedFile, now: ParsedFile): TextEdit | undefined {
  // Strings and comments may overrun the formatter's width.
  const plain = clean.text.split(/\r?\n/).filter((line) => !/['"`/*]/.test(line));
  const width = plain.reduce((most, { length }) => Math.max(most, length), NARROWEST);
  const [fold] = foldsIn(now, width);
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
    return before + folded.length + after <= width ? [over(node, folded)] : [];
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

/** A longer chain stays on several lines, however short. */
const callsIn = (node?: Node): number =>
  node ? Number(is(node, 'call_expression')) + callsIn(field(node, 'function') ?? field(node, 'object')) : 0;
