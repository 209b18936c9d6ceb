// Writes values as JavaScript. All text from an app, a report or a model enters a check through this file, quoted.
import type { Path } from '../../source/index.ts';

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** The width of a line, less room for the code around a value. */
const MAX_INLINE_WIDTH = 70;

/** An expression that stands in a value and is written as it is, unquoted. In an object, a spread drops its key. */
export class Expression {
  constructor(readonly code: string) {}
}

type Primitive = null | undefined | boolean | number | string;
export type Literal = Primitive | Expression | Literal[] | { [key: string]: Literal };

const escaped = (text: string) => JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"');

export const stringLiteral = (text: string): string => `'${escaped(text).replaceAll("'", "\\'")}'`;

/** Joins texts and expressions into one string: a template literal, or a plain one if there is no expression. */
export function joinedText(parts: (string | Expression)[]): Expression {
  if (parts.every((part) => typeof part === 'string')) return new Expression(stringLiteral(parts.join('')));
  let code = '';
  for (const part of parts) {
    // A text that ends in `$` may be followed by one that begins with `{`, so a last `$` is escaped too.
    code += typeof part === 'string' ? escaped(part).replace(/`|\$(?=\{|$)/g, '\\$&') : `\${${part.code}}`;
  }
  return new Expression(`\`${code}\``);
}

/** `.items[0]['due-date']`, or with `optional` set to `?`, `?.items?.[0]?.['due-date']`. */
export const memberAccess = (path: Path, optional: '' | '?' = ''): string =>
  path
    .map((key) =>
      typeof key === 'string' && IDENTIFIER.test(key)
        ? `${optional}.${key}`
        : `${optional && '?.'}[${typeof key === 'string' ? stringLiteral(key) : key}]`,
    )
    .join('');

/** Maps a list that may be missing. `read` gets the name of one item, and returns the code that reads it. */
export const mapItems = (list: string, read: (item: string) => string): string =>
  `${list}?.map((item) => ${read('item')})`;

function property(key: string, value: Literal, indent: string): string {
  if (value instanceof Expression && value.code.startsWith('...')) return value.code;
  // Unless it is computed, this key sets the prototype and makes no property.
  if (key === '__proto__') return `['__proto__']: ${literal(value, indent)}`;
  return `${IDENTIFIER.test(key) ? key : stringLiteral(key)}: ${literal(value, indent)}`;
}

/** Writes a value on one line if it is short, and otherwise with one member a line. `indent` is that of its statement. */
export function literal(value: Literal, indent: string): string {
  if (value instanceof Expression) return value.code;
  if (typeof value === 'string') {
    const [, unit] = /^(.{1,2}?)\1{19,}$/su.exec(value) ?? [];
    return unit ? `${stringLiteral(unit)}.repeat(${value.length / unit.length})` : stringLiteral(value);
  }
  if (!value || typeof value !== 'object') return String(value);

  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => literal(item, inner))
    : Object.entries(value).map(([key, member]) => property(key, member, inner));
  const [open, close, pad] = Array.isArray(value) ? ['[', ']', ''] : ['{', '}', parts.length ? ' ' : ''];
  const flat = `${open}${pad}${parts.join(', ')}${pad}${close}`;
  const fits = flat.length + indent.length < MAX_INLINE_WIDTH && !flat.includes('\n');
  return fits ? flat : `${open}\n${parts.map((part) => `${inner}${part},\n`).join('')}${indent}${close}`;
}
