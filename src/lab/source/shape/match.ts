// Runs a shape's rule on a file. ast-grep compiles a rule anew at each search, which costs as much as searching a
// small file does. So a search is left out where it can find nothing, and the rule is made cheap to compile.
import { regexLiteral } from '../../core/index.ts';
import { needOf, type AstGrepRule, type RequiredText } from './prefilter.ts';
import { remembered, type Matcher, type Node, type ParsedFile } from './syntax.ts';

export interface Search {
  matcher: Matcher;
  /** Utils that match whatever is spelled like a node that their rule finds in the same file. */
  names?: Record<string, AstGrepRule>;
}

type Spellings = Record<string, string[]>;

export function matchesOf(source: ParsedFile, search: Search): Node[] {
  const spellings = spellingsOf(search, (names) => matchesOf(source, names));
  const { holds, isPlain } = wordsOf(source);
  function isMet(need: RequiredText): boolean {
    // Outside ASCII, what ignores case may match letters that do not share a lower case.
    if (typeof need === 'string') return !isPlain || holds(need);
    if ('names' in need) return !!spellings[need.names]?.length;
    return 'all' in need ? need.all.every(isMet) : need.any.some(isMet);
  }

  const { unicode, ascii, need, branches } = planOf(search);
  if (!isMet(need)) return [];
  const matcher = isPlain ? ascii : unicode;
  const any = matcher.rule.any?.filter((_, index) => isMet(branches[index] as RequiredText));
  // ast-grep refuses a constraint on a variable that no branch captures.
  const rule = any && !matcher.constraints ? { ...matcher.rule, any } : matcher.rule;
  return source.root.findAll(withNames({ ...matcher, rule }, spellings));
}

/** The same, with nothing left out. Throws if ast-grep refuses the rule for the file's grammar. */
export function plainMatchesOf(source: ParsedFile, search: Search): Node[] {
  const spellings = spellingsOf(search, (names) => plainMatchesOf(source, names));
  return source.root.findAll(withNames(search.matcher, spellings));
}

const searchFor = remembered((rule: AstGrepRule): Search => ({ matcher: { rule } }));

const spellingsOf = ({ names = {} }: Search, find: (search: Search) => Node[]): Spellings =>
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

const WIDE_LETTER = /[^\0-\x7f](?<=[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}\p{White_Space}])/u;

const wordsOf = remembered(({ text }: ParsedFile) => {
  const lower = text.toLowerCase();
  const known = new Map<string, boolean>();
  return {
    holds: (word: string) => known.get(word) ?? !!known.set(word, lower.includes(word)).get(word),
    /** Whether no letter, digit or space of the file lies outside ASCII. */
    isPlain: !WIDE_LETTER.test(text),
  };
});

/** Rust's own classes hold all of Unicode, and take several times as long to compile. */
const ASCII_CLASSES: Record<string, string> = {
  '\\w': '[[:word:]]',
  '\\W': '[[:^word:]]',
  '\\d': '[[:digit:]]',
  '\\s': '[[:space:]]',
  '\\b': '(?-u:\\b)',
};

const planOf = remembered(({ matcher }: Search) => ({
  unicode: matcher,
  ascii: JSON.parse(JSON.stringify(matcher), (key, value: unknown) =>
    key === 'regex' && typeof value === 'string'
      ? value.replace(/\\./g, (escape) => ASCII_CLASSES[escape] ?? escape)
      : value,
  ) as Matcher,
  need: needOf(matcher.rule as AstGrepRule, matcher),
  branches: (matcher.rule.any ?? []).map((branch) => needOf(branch as AstGrepRule, matcher)),
}));
