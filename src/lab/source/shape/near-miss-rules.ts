// The changes that make near misses: limits shifted, guards and defaults dropped, and mechanisms that are half right.
import { field, is, isField, operatorOf, parentOf, partsOf, selfAndAncestors, type Node } from './syntax.ts';

const OPERATORS: Record<string, string[]> = {
  '<': ['<='],
  '<=': ['<'],
  '>': ['>='],
  '>=': ['>'],
  '===': ['=='],
  '!==': ['!='],
  '+': ['-'],
  '-': ['+'],
  '*': ['/'],
  '/': ['*'],
  '??': ['||'],
  '||': ['??'],
};

/** Functions and methods, each with those that do the same for the commonest inputs. */
const HALF_RIGHT: Record<string, string[]> = {
  Number: ['parseFloat', 'parseInt'],
  parseInt: ['parseFloat', 'Number'],
  parseFloat: ['parseInt', 'Number'],
  encodeURIComponent: ['encodeURI'],
  isInteger: ['isFinite'],
  floor: ['round', 'ceil'],
  ceil: ['round', 'floor'],
  round: ['floor', 'ceil'],
  trim: ['trimStart', 'trimEnd'],
  includes: ['startsWith', 'endsWith'],
  startsWith: ['includes'],
  endsWith: ['includes'],
  replaceAll: ['replace'],
  some: ['every'],
  every: ['some'],
  find: ['findLast'],
  findLast: ['find'],
  push: ['unshift'],
  unshift: ['push'],
};

/** Methods that give a value of the same type as the one that they are called on, so the call can be left out. */
const OPTIONAL_CALL =
  /^(?:trim\w*|to(?:Locale)?(?:Lower|Upper)Case|normalize|replace(?:All)?|slice|filter|sort|toSorted|reverse|toReversed|min|max|limit|optional|default)$/;

const wrapped = (node: Node | undefined) => `(${node?.text()})`;

function ofNumber(node: Node): string[] {
  const value = Number(node.text().replaceAll('_', ''));
  return Number.isFinite(value)
    ? [value + 1, value - 1].map((each) => (each < 0 ? `(${each})` : String(each)))
    : [];
}

function ofBinary(node: Node): string[] {
  const [left, right, operator] = [
    wrapped(field(node, 'left')),
    wrapped(field(node, 'right')),
    operatorOf(node),
  ];
  const swapped = (OPERATORS[operator] ?? []).map((other) => `(${left} ${other} ${right})`);
  if (['&&', '||'].includes(operator)) return [left, right, ...(isWholeCondition(node) ? [] : swapped)];
  return ['??', '+', '-'].includes(operator) ? [left, ...swapped] : swapped;
}

function ofCall(node: Node): string[] {
  const [callee, list] = [field(node, 'function'), field(node, 'arguments')];
  const object = is(callee, 'member_expression') ? field(callee, 'object') : undefined;
  const name = (object ? field(callee, 'property') : callee)?.text() ?? '';
  const args = partsOf(list);
  const withName = (other: string) => `${callee?.text().slice(0, -name.length)}${other}${list?.text()}`;
  const texts = (Object.hasOwn(HALF_RIGHT, name) ? (HALF_RIGHT[name] ?? []) : []).map(withName);

  if (object?.text() === 'Math')
    return name === 'min' || name === 'max'
      ? args.map(wrapped)
      : [...texts, ...args.slice(0, 1).map(wrapped)];
  if (object && OPTIONAL_CALL.test(name)) texts.push(object.text());
  // Users' text as a pattern is right until it holds a character that is special in patterns.
  if (object && name === 'includes' && !is(object, 'array'))
    texts.push(`new RegExp(${args[0]?.text()}).test(${object.text()})`);
  if (is(parentOf(node), 'expression_statement')) texts.push('undefined');
  else if (args.length > 1 && is(list, 'arguments'))
    texts.push(
      `${callee?.text()}(${args
        .slice(0, -1)
        .map((each) => each.text())
        .join(', ')})`,
    );
  return texts;
}

function ofRegex(node: Node): string[] {
  const [pattern, flags] = [field(node, 'pattern')?.text() ?? '', field(node, 'flags')?.text() ?? ''];
  const patterns = [
    pattern.replace(/^\^/, ''),
    pattern.replace(/(?<!\\)\$$/, ''),
    pattern.replace(/(?<!\\)\+/, ''),
  ];
  return [
    ...patterns.filter(Boolean).map((each) => `/${each}/${flags}`),
    ...['g', 'i', 'u'].map((flag) => `/${pattern}/${flags.replace(flag, '')}`),
  ];
}

/** Each item of a short list of values left out. */
function ofList(node: Node): string[] {
  const items = partsOf(node);
  if (items.length < 2 || items.length > 8 || !items.every((item) => is(item, 'string', 'number'))) return [];
  return items.map((gone) => `[${items.flatMap((item) => (item === gone ? [] : item.text())).join(', ')}]`);
}

function isWholeCondition(node: Node): boolean {
  const place = is(parentOf(node), 'parenthesized_expression') ? (parentOf(node) as Node) : node;
  return is(parentOf(place), 'if_statement', 'ternary_expression') && isField(place, 'condition');
}

/** Code that only words an error or a log line. No record compares those. */
const isInMessage = (node: Node): boolean =>
  selfAndAncestors(node).some(
    (each) =>
      is(each, 'throw_statement') ||
      (is(each, 'call_expression') && /^(?:console|log(?:ger)?)\./.test(each.text())),
  );

/** The code that near misses put in place of one expression. Some may equal it, or not parse there. */
export function nearMissTexts(node: Node): string[] {
  if (isInMessage(node)) return [];
  return [
    ...(isWholeCondition(node) && !is(node, 'parenthesized_expression') ? ['false', 'true'] : []),
    ...(is(node, 'number') ? ofNumber(node) : []),
    ...(is(node, 'true', 'false') ? [String(is(node, 'false'))] : []),
    ...(is(node, 'binary_expression') ? ofBinary(node) : []),
    ...(is(node, 'call_expression') ? ofCall(node) : []),
    ...(is(node, 'regex') ? ofRegex(node) : []),
    ...(is(node, 'array') ? ofList(node) : []),
    ...(is(node, 'assignment_expression', 'augmented_assignment_expression', 'update_expression') &&
    is(parentOf(node), 'expression_statement')
      ? ['undefined']
      : []),
  ];
}
