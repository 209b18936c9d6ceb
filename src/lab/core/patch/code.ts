import { regexLiteral } from '../util/text.ts';

/** A rough scan of JavaScript, TypeScript or Python, used only for warnings. It infers scopes from indentation. */
export interface ScannedCode {
  /** The text with spaces in place of comments and of the words in strings. */
  bare: string;
  comments: { line: number; text: string }[];
  bindings: ScannedBinding[];
}

export interface ScannedBinding {
  name: string;
  kind: 'variable' | 'parameter' | 'import' | 'function';
  /** Whether other files may use it or, for a parameter, a framework may fill it by name. */
  shared: boolean;
  /** Lines count from 0. */
  line: number;
  /** The last line of the statement that declares it: of the whole function, for a function. */
  lastLine: number;
  used: boolean;
}

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const LIST = String.raw`\((?<names>(?:[^()]|\([^()]{0,500}\)){0,1000})\)`;
const NOT_A_METHOD = '(?!(?:if|for|while|switch|catch|with|return|function|await)\\b)';
const METHOD = String.raw`^[ \t]*(?:(?:async|static|get|set|public|private|protected) )*${NOT_A_METHOD}`;
const BODY = String.raw`(?:: [^=;{}()\n]{1,200})? ?`;
const rule = (kind: ScannedBinding['kind'], source: string) => ({ kind, pattern: new RegExp(source, 'gmd') });

const SCRIPT = {
  literals: new RegExp(
    String.raw`(?<comment>(?<![:\\])//.*|/\*[^]*?\*/)|${QUOTED}|\x60(?:\\[^]|[^\x60\\])*\x60|(?<=[(,=:!&|?] ?|return )/(?:\\.|\[[^\]\n]*\]|[^/\\\n[])+/`,
    'g',
  ),
  rules: [
    rule('import', String.raw`^import (?:type )?(?<names>[^;'"()]{1,2000}?) from\b`),
    rule('function', String.raw`\b(?:function\*?|class) (?<names>[\w$]+)`),
    rule(
      'function',
      String.raw`\b(?:const|let|var) (?<names>[\w$]+) = (?:async )?(?:function\b|(?:\([^()]*\)${BODY}|[\w$]+ )=>)`,
    ),
    rule('function', String.raw`${METHOD}(?<names>[\w$]+)\([^()]{0,1000}\)${BODY}\{`),
    rule('variable', String.raw`\b(?:const|let|var) (?<names>[\w$]+|\{[^{}]*\}|\[[^[\]]*\])`),
    rule('parameter', String.raw`(?:\bfunction\b[ *\w$]*(?:<[^()]*>)?|${METHOD}[\w$]+)${LIST}${BODY}\{`),
    rule('parameter', String.raw`${LIST}${BODY}=>`),
    rule('parameter', String.raw`(?<=[(,=] ?|async )(?<names>[\w$]+) =>`),
  ],
};

const PYTHON = {
  literals: new RegExp(
    String.raw`(?<comment>#.*)|(?:\b[rR]?[fF][rR]?)?(?:"""[^]*?"""|'''[^]*?'''|${QUOTED})`,
    'g',
  ),
  rules: [
    rule('import', String.raw`^[ \t]*(?:from (?!__future__)\S+ )?import (?<names>\([^()]*\)|.+)`),
    rule('function', String.raw`\b(?:def|class) (?<names>\w+)`),
    rule('variable', String.raw`^[ \t]*(?<names>\w+(?:, \w+)*)(?:: [^=\n]+)? = `),
    rule('parameter', String.raw`\bdef \w+${LIST}`),
  ],
};

/** A name that a list binds: not a type, a default value, or the old name in `a as b`. */
const BOUND = /(?<=(?:^|[,{[(*]|\.\.\.|\bas)\s{0,80})(?<![\w$])[A-Za-z_$][\w$]*(?=\s*(?:$|[,}\])=:?]))/g;

export function readCode(path: string, text: string): ScannedCode | undefined {
  const python = path.endsWith('.py');
  if (!python && !/\.[cm]?[jt]sx?$/.test(path)) return undefined;
  const { literals, rules } = python ? PYTHON : SCRIPT;
  const starts = [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
  const lineAt = (offset: number) => starts.findLastIndex((start) => start <= offset);

  const comments = [...text.matchAll(literals)].flatMap((match) =>
    match.groups?.comment ? [{ line: lineAt(match.index), text: match[0] }] : [],
  );
  const bare = text.replace(literals, (literal, comment?: string) =>
    comment ? blank(literal) : blankString(literal),
  );
  const lines = bare.split('\n');
  const scopes = indentationScopes(lines, text.split('\n'));

  const bindings = new Map<number, ScannedBinding>();
  for (const { kind, pattern } of rules) {
    for (const match of bare.matchAll(pattern)) {
      const [from, to] = match.indices?.groups?.names ?? [0, 0];
      const head = lineAt(match.index);
      const parent = scopes.parent(head, python ? /^\s*(?:async def|def|class) / : /\S/);
      const shared = isShared(kind, python, lines, head, parent);
      const [first, last] =
        kind === 'parameter'
          ? [head, scopes.end(head)]
          : parent < 0
            ? [0, Infinity]
            : [parent, scopes.end(parent)];
      for (const bound of bare.slice(from, to).matchAll(BOUND)) {
        const [name, at] = [bound[0], from + bound.index];
        const isKey = kind === 'variable' && bare[at + name.length] === ':' && at + name.length < to;
        if (isKey || bindings.has(at)) continue;
        bindings.set(at, {
          name,
          kind,
          shared,
          line: lineAt(at),
          lastLine: scopes.end(head),
          get used() {
            const around = `${bare.slice(starts[first], from)} ${bare.slice(to, starts[last + 1])}`;
            return new RegExp(`(?<![^.]\\.)${wholeWordPattern(name)}`).test(around);
          },
        });
      }
    }
  }
  return { bare, comments, bindings: [...bindings.values()] };
}

/** A pattern that matches the text as a whole word, not as part of a longer name. */
export const wholeWordPattern = (text: string): string => `(?<![\\w$])${regexLiteral(text)}(?![\\w$])`;

function isShared(
  kind: ScannedBinding['kind'],
  python: boolean,
  lines: string[],
  head: number,
  parent: number,
): boolean {
  const line = lines[head] ?? '';
  if (kind === 'import') return false;
  if (kind === 'parameter') return /^\s*[@)]/.test(lines[head - 1] ?? '');
  if (python) return !/\bdef /.test(lines[parent] ?? '') || /^\s*@/.test(lines[head - 1] ?? '');
  return !/^\s*(?:async )?(?:const|let|var|function|class)\b/.test(line);
}

const blank = (text: string) => text.replace(/[^\n]/g, ' ');

/** Blanks a string literal, keeping only its quotes and the code that it interpolates. */
function blankString(literal: string): string {
  const interpolation = literal.startsWith('`')
    ? /(\$\{[^}]*\}?)/
    : /^r?f/i.test(literal)
      ? /(\{[^}]*\}?)/
      : undefined;
  const inner = literal.slice(1, -1);
  const parts = interpolation ? inner.split(interpolation) : [inner];
  return `"${parts.map((part, index) => (index % 2 ? part : blank(part))).join('')}"`;
}

function indentationScopes(bare: string[], original: string[]) {
  // A line that starts inside a string or a comment says nothing about nesting.
  const indents = bare.map((line, index) => {
    const indent = line.search(/\S/);
    const real =
      indent >= 0 && line[indent] === original[index]?.trimStart()[0] && !/^\s*(?:"|\$\{)/.test(line);
    return real ? indent : Infinity;
  });
  const indentAt = (line: number) => indents[line] ?? 0;
  const closes = (line: number) => /^\s*[)\]}{]/.test(bare[line] ?? '');
  return {
    /** The nearest enclosing line that matches, or -1. */
    parent(line: number, pattern: RegExp): number {
      for (let above = line - 1, indent = indentAt(line); above >= 0 && indent > 0; above--) {
        if (indentAt(above) >= indent || closes(above)) continue;
        if (pattern.test(bare[above] ?? '')) return above;
        indent = indentAt(above);
      }
      return -1;
    },
    /** The last line of the statement that starts on this one. */
    end(line: number): number {
      let next = line + 1;
      const inside = () =>
        indentAt(next) > indentAt(line) || (indentAt(next) === indentAt(line) && closes(next));
      while (next < bare.length && inside()) next++;
      return next - 1;
    },
  };
}
