// Finds what a bug has erased from the code. A solver cannot restore a limit or a rule that nothing tells it of.
import { fileChanges, readCode, regexLiteral, type Tree } from '../../core/index.ts';
import { isDoc, textIn } from '../../source/index.ts';
import { wordsForPattern } from './pattern-words.ts';

export interface Erased {
  /** Whether a condition or a refusal is gone, so that the buggy code no longer shows which inputs are invalid. */
  hasLostRule: boolean;
  /** Whether a text of several words is gone, which a fix cannot be expected to write again. */
  hasLostMessage: boolean;
  /** The numbers, words and patterns that are gone, and that neither the report nor the app's docs give. */
  unstated: string[];
  /** The names in the removed code that the changed lines no longer have. Some are those of inputs. */
  names: string[];
  /** All names on the changed lines. */
  namesOnLines: string[];
}

const RULE = /\b(?:if|throw|raise|case)\b|&&|\|\||(?<!\?)\?(?![?.])/g;
const NUMBER = /(?<![\w.$])\d[\d_]*(?:\.\d+)?(?![\w.])/g;
/** A string of one word is a value. A longer one is a message, or a query whose numbers are found apart. */
const VALUE = /(['"])([\w.+/-]+)\1/g;
const STRING = /(['"`])((?:(?!\1).)*)\1/g;
const PATTERN = /(?<=[=(,:!&|?]\s*)\/(?![/*])(?:\\.|\[.*?\]|[^/\n\\])+\//g;
/** A fix finds these by itself: the smallest numbers, and the names of types. */
const OBVIOUS = /^(?:0|1|string|number|boolean|object|undefined|function)$/;
/** A number that is given to something which replies or fails. The same number elsewhere may be a limit. */
const STATUS =
  /(?:status|code|error|exception|writeHead|send|reply|json|fail|abort)\w*\s*[(:=](?:[^()<>\n]*,)?\s*[2-5]\d\d\b/gi;

const matches = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match[2] ?? match[0]);
const literalsIn = (text: string) => [
  ...matches(text, NUMBER).map((each) => each.replaceAll('_', '')),
  ...matches(text, VALUE),
  ...matches(text, PATTERN),
];
function describesPattern(text: string, literal: string): boolean {
  const words = wordsForPattern(literal);
  return !!words && text.toLowerCase().includes(words);
}
const hasWord = (text: string, word: string) =>
  word.startsWith('/')
    ? text.includes(word) || describesPattern(text, word)
    : new RegExp(`(?<![\\w.])${regexLiteral(word)}(?!\\w|\\.\\d)`, 'i').test(text);

export function erasedBy(fixed: Tree, buggy: Tree, report: string): Erased {
  const docLines = textIn(buggy, isDoc).split('\n');
  const withoutStepNumbers = report.replace(/^\s*\d+[.)] /gm, '');
  const [lostNames, namesOnLines] = [new Set<string>(), new Set<string>()];
  let [hasLostRule, hasLostMessage] = [false, false];
  const unstated = new Set<string>();
  for (const { path, before, after, blocks } of fileChanges(fixed, buggy)) {
    const rulesIn = (text: string) => matches(readCode(path, text)?.bare ?? text, RULE).length;
    hasLostRule ||= rulesIn(before) > rulesIn(after);
    const code = (lines: string[]) =>
      lines.filter((line) => !/^\s*(?:\/\/|\/?\*|#|import\b)/.test(line)).join('\n');
    const [removed, added] = [
      code(blocks.flatMap((block) => block.removed)),
      code(blocks.flatMap((block) => block.added)),
    ];
    hasLostMessage ||= matches(matches(removed, STRING).join('\n'), /[a-z]+(?: [a-z]+)+/gi).some(
      (words) => !after.includes(words) && !report.includes(words),
    );
    for (const name of matches(`${removed} ${added}`, /[\w$]+/g)) namesOnLines.add(name);
    for (const name of matches(removed, /[\w$]+/g)) if (!hasWord(added, name)) lostNames.add(name);
    const names = matches(removed, /[a-z]{3,}|[A-Z]{3,}/g).filter(
      (name) => !/^(const|let|var|return|throw|new|length|the)$/.test(name),
    );
    const isDocumented = (literal: string) =>
      docLines.some(
        (line) =>
          hasWord(line, literal) && names.some((name) => line.toLowerCase().includes(name.toLowerCase())),
      );
    // A word that the file still has, such as the name of a field, can be found there. A number cannot: it may mean anything.
    const isKept = (literal: string) =>
      /^[\d/]/.test(literal) ? literalsIn(added).includes(literal) : hasWord(after, literal);
    for (const literal of literalsIn(removed.replace(STATUS, '')))
      if (
        !OBVIOUS.test(literal) &&
        !isKept(literal) &&
        !hasWord(withoutStepNumbers, literal) &&
        !isDocumented(literal)
      )
        unstated.add(literal);
  }
  return {
    hasLostRule,
    hasLostMessage,
    unstated: [...unstated],
    names: [...lostNames],
    namesOnLines: [...namesOnLines],
  };
}
