/** What a user calls the text that a common pattern matches. A report that says so need not quote the pattern. */
const PATTERN_WORDS: [RegExp, string][] = [
  [/^\/(\\p\{(Mn?|Mark|Diacritic)\}|\[\\u0300-\\u036f\])\+?\/$/i, 'accents'],
  [/^\/\\s\+\/$/, 'each run of white space'],
  [/^\/(\\D|\[\^(0-9|\\d)\])\+?\/$/, 'all but digits'],
];

/** `literal` is a regular expression's literal, without its flags. */
export const wordsForPattern = (literal: string): string | undefined =>
  PATTERN_WORDS.find(([pattern]) => pattern.test(literal))?.[1];
