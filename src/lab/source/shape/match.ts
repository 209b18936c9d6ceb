// Runs a shape's rule on a file. ast-grep recompiles the rule for each search, which costs as much as searching a small
// file. So searches that cannot match are skipped, and the rule is simplified to compile faster.
import { regexLiteral } from '../../core/index.ts';
import { requiredText, type AstGrepRule, type RequiredText } from './prefilter.ts';
import { memoizeOnKey, type Matcher, type Node, type ParsedFile } from './syntax.ts';

export interface Search {
  matcher: Matcher;
  /**
   * Named rules. Each becomes a util that matches any node with the same text as one that the rule finds in this file.
   */
  names?: Record<string, AstGrepRule>;
}

type Spellings = Record<string, string[]>;

export function findMatches(source: ParsedFile, search: Search): Node[] {
  const spellings = findSpellings(search, (names) => findMatches(source, names));
  const { includes, isAscii } = textIndex(source);
  function isMet(need: RequiredText): boolean {
    // Outside ASCII, a case-insensitive pattern may match letters with different lower-case forms, so assume a match.
    if (typeof need === 'string') return !isAscii || includes(need);
    if ('names' in need) return !!spellings[need.names]?.length;
    return 'all' in need ? need.all.every(isMet) : need.any.some(isMet);
  }

  const { unicode, ascii, need, branches } = searchPlan(search);
  if (!isMet(need)) return [];
  const matcher = isAscii ? ascii : unicode;
  const any = matcher.rule.any?.filter((_, index) => isMet(branches[index] as RequiredText));
  // ast-grep refuses a constraint on a variable that no branch captures.
  const rule = any && !matcher.constraints ? { ...matcher.rule, any } : matcher.rule;
  return source.root.findAll(withNames({ ...matcher, rule }, spellings));
}

/** Like `findMatches`, but skips nothing. Throws if ast-grep rejects the rule for the file's grammar. */
export function findMatchesUnoptimised(source: ParsedFile, search: Search): Node[] {
  const spellings = findSpellings(search, (names) => findMatchesUnoptimised(source, names));
  return source.root.findAll(withNames(search.matcher, spellings));
}

const searchFor = memoizeOnKey((rule: AstGrepRule): Search => ({ matcher: { rule } }));

const findSpellings = ({ names = {} }: Search, find: (search: Search) => Node[]): Spellings =>
  Object.fromEntries(
    Object.entries(names).map(([id, rule]) => [
      id,
      [...new Set(find(searchFor(rule)).map((node) => node.text()))],
    ]),
  );

function withNames(matcher: Matcher, spellings: Spellings): Matcher {
  const utils = Object.entries(spellings).map(([id, found]): [string, AstGrepRule] => [
    id,
    { regex: found.length ? `^(?:${found.map(regexLiteral).join('|')})$` : '$.^' },
  ]);
  return utils.length ? { ...matcher, utils: { ...matcher.utils, ...Object.fromEntries(utils) } } : matcher;
}

const NON_ASCII_LETTER = /[^\0-\x7f](?<=[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}\p{White_Space}])/u;

const textIndex = memoizeOnKey(({ text }: ParsedFile) => {
  const lower = text.toLowerCase();
  const known = new Map<string, boolean>();
  return {
    includes: (word: string) => known.get(word) ?? !!known.set(word, lower.includes(word)).get(word),
    /** Whether all of the file's letters, digits and spaces are ASCII. */
    isAscii: !NON_ASCII_LETTER.test(text),
  };
});

/**
 * ASCII versions of Rust's regex classes. The default ones cover all of Unicode, and take several times as long to
 * compile.
 */
const ASCII_CLASSES: Record<string, string> = {
  '\\w': '[[:word:]]',
  '\\W': '[[:^word:]]',
  '\\d': '[[:digit:]]',
  '\\s': '[[:space:]]',
  '\\b': '(?-u:\\b)',
};

const searchPlan = memoizeOnKey(({ matcher }: Search) => ({
  unicode: matcher,
  ascii: JSON.parse(JSON.stringify(matcher), (key, value: unknown) =>
    key === 'regex' && typeof value === 'string'
      ? value.replace(/\\./g, (escape) => ASCII_CLASSES[escape] ?? escape)
      : value,
  ) as Matcher,
  need: requiredText(matcher.rule as AstGrepRule, matcher),
  branches: (matcher.rule.any ?? []).map((branch) => requiredText(branch as AstGrepRule, matcher)),
}));
