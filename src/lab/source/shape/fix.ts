import type { ShapeFile } from '../../../contract/shape.ts';
import {
  applyTextEdits,
  keepLayout,
  newLineAt,
  removeNode,
  replaceExpression,
  type TextEdit,
} from './edit.ts';
import {
  canonicalNode,
  endOf,
  EXPRESSIONS,
  is,
  nodeAround,
  parse,
  partsOf,
  previousOf,
  startOf,
  type Node,
  type ParsedFile,
} from './syntax.ts';

export type ShapeRewrite = Pick<ShapeFile, 'fix' | 'transform'>;

export const VARIABLE = /\$(?:\$\$)?([A-Z][A-Z\d_]*)/g;

export const fixTemplate = ({ fix }: ShapeRewrite): string => (typeof fix === 'string' ? fix : fix.template);

/**
 * Returns each way to apply a shape's fix to a match. ast-grep's Node binding finds matches, but does not apply fixes.
 */
export function editsForMatch(source: ParsedFile, match: Node, shape: ShapeRewrite): TextEdit[] {
  const { fix, transform = {} } = shape;
  const template = fixTemplate(shape).trim();
  if (!template) return [removeNode(source, canonicalNode(source, match)) ?? []].flat();

  function captured(name: string): string {
    const one = match.getMatch(name);
    const nodes = one ? [one] : (match.getMultipleMatches(name) as Node[]);
    const [first, last] = [nodes[0], nodes.at(-1)];
    return first && last ? source.text.slice(startOf(first), endOf(last)) : '';
  }

  // A real mistake is made in one place, so each match of a transform's regular expression gives a separate edit.
  let choices: Record<string, string>[] = [{}];
  for (const [name, { replace }] of Object.entries(transform)) {
    choices = choices.flatMap((made) => {
      const from = replace.source.replace(/^\$+/, '');
      const text = made[from] ?? captured(from);
      return [...text.matchAll(new RegExp(replace.replace, 'gi'))].map(({ index }) => {
        const here = Object.assign(new RegExp(replace.replace, 'yi'), { lastIndex: index });
        return { ...made, [name]: text.replace(here, replace.by) };
      });
    });
  }

  if (!choices.length) return [];

  const node = canonicalNode(source, match);
  const before = typeof fix === 'string' ? null : previousOf(node);
  const expands = typeof fix !== 'string' && before?.matches({ rule: fix.expandStart });
  const [start, end] = [startOf(expands && before ? before : node), endOf(node)];
  return choices.map((made) => {
    const filled = template
      .replaceAll('\n', newLineAt(source, start))
      .replace(VARIABLE, (_, name: string) => made[name] ?? captured(name));
    if (expands || !is(match, ...EXPRESSIONS)) return { start, end, text: filled };
    const kept = is(match, 'object') && withSameLayout(source, node, filled);
    if (kept) return { start, end, text: kept };
    const isOneCapture = /^\$+\w+$/.test(template);
    return replaceExpression(source, node, isOneCapture ? filled : keepLayout(match.text(), filled));
  });
}

/** If the new object has as many properties as the old one, returns its code in the old one's layout. */
function withSameLayout({ path, text }: ParsedFile, object: Node, code: string): string | undefined {
  const other = nodeAround(parse(path, `(${code})`).root, 1, code.length + 1);
  const [old, now] = [partsOf(object), partsOf(other)];
  if (!is(other, 'object') || old.length !== now.length) return undefined;
  const from = startOf(object);
  const edits = old.map((part, index) => ({
    start: startOf(part) - from,
    end: endOf(part) - from,
    text: now[index]?.text() ?? '',
  }));
  return applyTextEdits(text.slice(from, endOf(object)), ...edits);
}
