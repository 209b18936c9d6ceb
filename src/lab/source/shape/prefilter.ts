// Works out which texts a file must contain for a rule, or a branch of one, to match. Other files need no search.
import { RegExpParser, type AST } from '@eslint-community/regexpp';
import { VARIABLE } from './fix.ts';
import type { Matcher } from './syntax.ts';

export type AstGrepRule = Record<string, unknown>;

/**
 * What a file must contain: a lower-case text, a match for one of a shape's `names`, all of a list, or any of a list.
 */
export type RequiredText = string | { names: string } | { all: RequiredText[] } | { any: RequiredText[] };

const NO_REQUIREMENT: RequiredText = { all: [] };
const RELATIONS = ['has', 'inside', 'precedes', 'follows'];
/** Names, keywords and operators, which a pattern matches only literally. */
const TOKEN = /(?<![$\w])[a-z]\w+|\?\?|[<>]=|&&|\|\||\.\.\.| [-+>] /gi;
const KEYWORDS: Record<string, string> = {
  await_expression: 'await',
  function_declaration: 'function',
  if_statement: 'if',
  spread_element: '...',
  template_string: '`',
  try_statement: 'try',
};
/** A character class such as `[<>]` is expanded into its alternatives, up to this many resulting texts. */
const MAX_SPELLINGS = 12;

/** `entered` lists the enclosing rules, to stop the recursion when utils or constraints refer to themselves. */
export function requiredText(
  rule: AstGrepRule | undefined,
  matcher: Matcher,
  entered: AstGrepRule[] = [],
): RequiredText {
  if (!rule || entered.includes(rule)) return NO_REQUIREMENT;
  const inner = (other: unknown) =>
    requiredText(other as AstGrepRule | undefined, matcher, [...entered, rule]);
  const { kind, pattern, regex, matches, all, any } = rule;
  const code = typeof pattern === 'string' && !/\/[/*]/.test(pattern) ? pattern : '';
  const ofUtil = (id: string) => (matcher.utils?.[id] ? inner(matcher.utils[id]) : { names: id });
  const needs = [
    KEYWORDS[String(kind)] ?? [],
    (code.match(TOKEN) ?? []).map((token) => token.trim().toLowerCase()),
    [...code.matchAll(VARIABLE)].map(([, name = '']) => inner(matcher.constraints?.[name])),
    typeof regex === 'string' ? requiredByRegex(regex) : [],
    typeof matches === 'string' ? ofUtil(matches) : [],
    RELATIONS.map((relation) => inner(rule[relation])),
    Array.isArray(all) ? all.map(inner) : [],
    Array.isArray(any) ? { any: any.map(inner) } : [],
  ];
  return { all: needs.flat().filter((need) => need !== NO_REQUIREMENT) };
}

/** A regex with Rust-only syntax does not parse here, and is treated as requiring nothing. */
function requiredByRegex(regex: string): RequiredText {
  const source = regex.replace(/^\(\?i\)/, '');
  try {
    return requiredByAlternatives(
      new RegExpParser().parsePattern(source, 0, source.length, { unicode: true }),
    );
  } catch {
    return NO_REQUIREMENT;
  }
}

const requiredByAlternatives = ({ alternatives }: { alternatives: AST.Alternative[] }): RequiredText => ({
  any: alternatives.map(requiredBySequence),
});

function requiredBySequence({ elements }: AST.Alternative): RequiredText {
  const all: RequiredText[] = [];
  let runs = [''];
  for (const element of elements) {
    const characters = possibleCharacters(element);
    if (characters && runs.length * characters.length <= MAX_SPELLINGS) {
      runs = runs.flatMap((run) => characters.map((character) => run + character));
      continue;
    }
    all.push({ any: runs });
    runs = [''];
    if (element.type === 'Group' || element.type === 'CapturingGroup')
      all.push(requiredByAlternatives(element));
  }
  return { all: [...all, { any: runs }] };
}

function possibleCharacters(element: AST.Element): string[] | undefined {
  const items = element.type === 'CharacterClass' && !element.negate ? element.elements : [element];
  const characters = items.flatMap((item) =>
    item.type === 'Character' && item.value < 0x80 ? String.fromCharCode(item.value).toLowerCase() : [],
  );
  return characters.length && characters.length === items.length ? characters : undefined;
}
