// States what a bug has erased from the code and a fix must restore: a limit, a default, a list of values or a pattern.
import { fileChanges, regexLiteral, type Tree } from '../../../core/index.ts';
import { wordsForPattern } from '../../../engine/index.ts';
import type { Script } from '../../../source/index.ts';
import { givenInputs } from './trigger.ts';

/** A list of plain values, such as `['low', 'high']`. */
const VALUE_LIST = /\[\s*(?:(?:'[^'\n]*'|"[^"\n]*"|-?\d+)\s*,?\s*){2,}\]/g;

/** The removed lines, with each constant that went with them replaced by its value. */
function removedCode(clean: Tree, buggy: Tree): string {
  const lines = fileChanges(clean, buggy).flatMap(({ blocks }) => blocks.flatMap(({ removed }) => removed));
  const constants = lines.map((line) => /^(?:export )?const (\w+) = (.+?);?\s*$/.exec(line));
  return constants
    .reduce(
      (code, found) =>
        found ? code.replace(new RegExp(`\\b${found[1]}\\b`, 'g'), () => found[2] ?? '') : code,
      lines.filter((_, at) => !constants[at]).join('\n'),
    )
    .replace(/(?<=\d)_(?=\d)/g, '');
}

/**
 * `highest` is the last whole number on the lower side of the limit. The limit is an input's if all witnesses have that
 * input on one side of it, and no other input could be meant.
 */
function limitFact(limit: number, highest: number, code: string, witnesses: Script[]): string {
  const inputs = witnesses.map(givenInputs);
  const size = (leaf: unknown) => (/^-?[\d.]+$/.test(String(leaf)) ? Number(leaf) : [...String(leaf)].length);
  const past = (bound: string, isPast: (size: number) => boolean) =>
    [...new Set(inputs.flat().map(({ name }) => name))]
      .filter((name) =>
        inputs.every((given) => given.some((each) => each.name === name && isPast(size(each.leaf)))),
      )
      .map((name) => ({ name, bound }));
  const candidates = [
    ...past(`at most ${highest}`, (each) => each > highest),
    ...past(`at least ${highest + 1}`, (each) => each <= highest),
  ];
  const inCode = candidates.filter(({ name }) => code.split(/[^\w$]+/).includes(name));
  const [found, other] = inCode.length ? inCode : candidates;
  if (!found || other) return `The limit is ${limit}.`;
  const { name, bound } = found;
  const isText = inputs.flat().some((each) => each.name === name && size(each.leaf) !== Number(each.leaf));
  const reworded = bound.includes(String(limit)) ? '' : `, with ${limit} itself on the wrong side`;
  return `\`${name}\` should ${isText ? `have ${bound} characters` : `be ${bound}`}${reworded}.`;
}

function factOf(literal: string, code: string, witnesses: Script[]): string | undefined {
  const value = `['"]?(?<![\\w.])${regexLiteral(literal)}(?![\\w.])['"]?`;
  const find = (pattern: string) => new RegExp(pattern).exec(code);
  if (literal.startsWith('/')) {
    const pattern = `${regexLiteral(literal)}[a-z]*`;
    const [, whole, replacement] = find(`\\.replace(?:All)?\\((${pattern}), *['"\`](.*?)['"\`]\\)`) ?? [];
    const words = wordsForPattern(literal)?.replace(/^./, (letter) => letter.toUpperCase());
    if (whole)
      return `${words ?? `Text that matches \`${whole}\``} should ${replacement ? `become \`"${replacement}"\`` : 'be left out'}.`;
    const [tested] =
      find(`${pattern}(?=\\.test\\()|(?<=\\.(?:match|matches|regex|pattern)\\()${pattern}`) ?? [];
    return tested && `What counts here is whether the text matches \`${tested}\`.`;
  }
  const list = code.match(VALUE_LIST)?.find((each) => new RegExp(value).test(each));
  if (list) return `The values in question are \`${list.replace(/\s+/g, ' ')}\`.`;
  if (find(`(?:\\?\\?|\\|\\||\\bdefault(?:Value)?[(:]|[({,] *\\w+ =) *${value}`))
    return `The default should be \`${literal}\`.`;
  if (!/^\d+$/.test(literal)) return undefined;
  const limit = Number(literal);
  if (find(`(?:[^=]>|<=) *${value}(?! *[-+*/])|${value} *(?:<(?!=)|>=)`))
    return limitFact(limit, limit, code, witnesses);
  if (find(`(?:>=|<) *${value}(?! *[-+*/])|${value} *(?:<=|>)`))
    return limitFact(limit, limit - 1, code, witnesses);
  const argument = (call: string) => find(`${call}\\((?:${value},|(?:[^()]|\\([^()]*\\))*, *${value}\\))`);
  if (argument('Math\\.min')) return `Anything above ${literal} should count as ${literal}.`;
  if (argument('Math\\.max')) return `Anything below ${literal} should count as ${literal}.`;
  return find(`\\.(?:slice\\(0, *|limit\\(|take\\()${value}\\)`)
    ? `Only the first ${literal} should be kept.`
    : undefined;
}

/** Returns a sentence for each of these erased literals whose role in the code can be told. */
export function erasedFacts(literals: string[], clean: Tree, buggy: Tree, witnesses: Script[]): string[] {
  const code = removedCode(clean, buggy);
  return [...new Set(literals.flatMap((literal) => factOf(literal, code, witnesses) ?? []))];
}
