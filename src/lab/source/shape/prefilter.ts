// Tells from a file's words alone that a rule, or a branch of one, cannot match there.
import { RegExpParser, type AST } from '@eslint-community/regexpp';
import { VARIABLE } from './fix.ts';
import type { Matcher } from './syntax.ts';

export type AstGrepRule = Record<string, unknown>;

/** What a file must have: a text in lower case, a match for one of a shape's `names`, all of a list, or any of one. */
export type RequiredText = string | { names: string } | { all: RequiredText[] } | { any: RequiredText[] };

const NOTHING: RequiredText = { all: [] };
const RELATIONS = ['has', 'inside', 'precedes', 'follows'];
/** Names, keywords and operators, which a pattern matches only as they are spelled. */
const TOKEN = /(?<![$\w])[a-z]\w+|\?\?|[<>]=|&&|\|\||\.\.\.| [-+>] /gi;
const KEYWORDS: Record<string, string> = {
  await_expression: 'await',
  function_declaration: 'function',
  if_statement: 'if',
  spread_element: '...',
  template_string: '`',
  try_statement: 'try',
};
/** A class such as `[<>]` is spelled out, while that gives no more texts than this. */
const MOST_SPELLINGS = 12;

/** `entered` holds the utils and constraints above, which may refer to themselves. */
export function needOf(
  rule: AstGrepRule | undefined,
  matcher: Matcher,
  entered: AstGrepRule[] = [],
): RequiredText {
  if (!rule || entered.includes(rule)) return NOTHING;
  const inner = (other: unknown) => needOf(other as AstGrepRule | undefined, matcher, [...entered, rule]);
  const { kind, pattern, regex, matches, all, any } = rule;
  const code = typeof pattern === 'string' && !/\/[/*]/.test(pattern) ? pattern : '';
  const ofUtil = (id: string) => (matcher.utils?.[id] ? inner(matcher.utils[id]) : { names: id });
  const needs = [
    KEYWORDS[String(kind)] ?? [],
    (code.match(TOKEN) ?? []).map((token) => token.trim().toLowerCase()),
    [...code.matchAll(VARIABLE)].map(([, name = '']) => inner(matcher.constraints?.[name])),
    typeof regex === 'string' ? needOfRegex(regex) : [],
    typeof matches === 'string' ? ofUtil(matches) : [],
    RELATIONS.map((relation) => inner(rule[relation])),
    Array.isArray(all) ? all.map(inner) : [],
    Array.isArray(any) ? { any: any.map(inner) } : [],
  ];
  return { all: needs.flat().filter((need) => need !== NOTHING) };
}

/** Syntax that only Rust knows does not parse, and needs nothing. */
function needOfRegex(regex: string): RequiredText {
  const source = regex.replace(/^\(\?i\)/, '');
  try {
    return needOfChoice(new RegExpParser().parsePattern(source, 0, source.length, { unicode: true }));
  } catch {
    return NOTHING;
  }
}

const needOfChoice = ({ alternatives }: { alternatives: AST.Alternative[] }): RequiredText => ({
  any: alternatives.map(needOfSequence),
});

function needOfSequence({ elements }: AST.Alternative): RequiredText {
  const all: RequiredText[] = [];
  let runs = [''];
  for (const element of elements) {
    const characters = charactersOf(element);
    if (characters && runs.length * characters.length <= MOST_SPELLINGS) {
      runs = runs.flatMap((run) => characters.map((character) => run + character));
      continue;
    }
    all.push({ any: runs });
    runs = [''];
    if (element.type === 'Group' || element.type === 'CapturingGroup') all.push(needOfChoice(element));
  }
  return { all: [...all, { any: runs }] };
}

function charactersOf(element: AST.Element): string[] | undefined {
  const items = element.type === 'CharacterClass' && !element.negate ? element.elements : [element];
  const characters = items.flatMap((item) =>
    item.type === 'Character' && item.value < 0x80 ? String.fromCharCode(item.value).toLowerCase() : [],
  );
  return characters.length && characters.length === items.length ? characters : undefined;
}
