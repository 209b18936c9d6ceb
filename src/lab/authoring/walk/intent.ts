// Gives the reason why the clean behaviour is the right one. A change that the suite misses may be a correction: only a
// crash or lost data proves by itself that it is a bug.
import { WALKED_INTENT } from '../../../contract/certificate.ts';
import { decodeText, sortedFiles, type Tree } from '../../core/index.ts';
import type { MadeCheck } from '../../engine/index.ts';
import {
  inputsOf,
  isDoc,
  isWrite,
  jsonText,
  leavesOf,
  nameAt,
  subjectOf,
  type Step,
} from '../../source/index.ts';

export const UNCONFIRMED = WALKED_INTENT.unconfirmed;
/** A name that appears on more lines of the docs than this counts for proportionally less. */
const MAX_LINES_FOR_FULL_WEIGHT = 3;
/** An irrelevant quote would mislead, so a line must score above this to be quoted. */
const MIN_QUOTE_SCORE = 0.9;

/** Returns the case's `expected_because`. `about` lists the words that docs use for what the shape breaks. */
export function describeIntent(witnesses: MadeCheck[], about: string[], tree: Tree): string {
  for (const { script, expected, bug } of witnesses) {
    const { view, right } = expected[0] ?? {};
    if (view?.kind === 'status' && Number(bug?.wrong) >= 500)
      return `${WALKED_INTENT.crash} ${jsonText(bug?.wrong)} where it answered ${jsonText(right)}`;
    if (view?.kind !== 'value' || isWrite(script.at(-1) as Step)) continue;
    const written = script
      .flatMap(({ body }) => leavesOf(body))
      .findLast(([path]) => nameAt(path) === subjectOf(view));
    if (written && written[1] === right)
      return `${WALKED_INTENT.data_loss} \`${subjectOf(view)}\` is written as ${jsonText(right)} and reads back as ${jsonText(bug?.wrong)}`;
  }
  const passage = closestPassage(witnesses, about, tree);
  return `${UNCONFIRMED}: decide whether the clean behavior is the right one.${passage ? ` ${passage}` : ''}`;
}

/** Quotes the line of the docs that best matches the witnesses' inputs and outputs. */
function closestPassage(witnesses: MadeCheck[], about: string[], tree: Tree): string | undefined {
  const namesIn = ({ script, expected }: MadeCheck) => [
    ...script
      .slice(-2)
      .flatMap(inputsOf)
      .map(([path, leaf]) => (path[0] === 'path' ? leaf : nameAt(path))),
    ...expected.map(({ view }) => subjectOf(view)),
  ];
  const names = [...new Set(witnesses.flatMap(namesIn))].filter(
    (name) => typeof name === 'string' && name !== '' && name !== 'api',
  ) as string[];
  const docs = sortedFiles(tree)
    .filter(([path]) => isDoc(path))
    .map(([path, { bytes }]) => ({ path, lines: decodeText(bytes).split('\n') }));
  const splitWords = (text: string) => text.split(/[^\w$]+/);
  const everyLine = docs.flatMap(({ lines }) => lines.map(splitWords));
  const inPaths = witnesses.flatMap(({ script }) => script.flatMap(({ path }) => path));
  // A name weighs more if many witnesses have it and few lines of the docs do. A segment of a URL path weighs half.
  const weights = names.map((name) => {
    const share = witnesses.filter((each) => namesIn(each).includes(name)).length / witnesses.length;
    const rarity = Math.min(
      1,
      MAX_LINES_FOR_FULL_WEIGHT / everyLine.filter((words) => words.includes(name)).length,
    );
    return { name, weight: share * rarity * (inPaths.includes(name) ? 0.5 : 1) };
  });
  const mentions = (text: string) => {
    const words = splitWords(text);
    return weights.reduce((sum, { name, weight }) => sum + (words.includes(name) ? weight : 0), 0);
  };
  const topics = about.map((word) => new RegExp(`\\b${word.replace(/[^\w ]/g, '.')}`, 'i'));

  let best: { score: number; text: string } | undefined;
  for (const { path, lines } of docs) {
    for (const [index, line] of lines.entries()) {
      // Headings, markup and badges do not describe behaviour.
      if (/^(#|\s*(<|\[?!\[))/.test(line)) continue;
      const topical = Math.min(2, topics.filter((topic) => topic.test(line)).length);
      const nearby = Math.min(1, mentions(lines.slice(Math.max(0, index - 6), index + 1).join(' ')));
      const score = mentions(line) + (topical * nearby) / 2.5;
      const quote = line
        .replace(/\s+/g, ' ')
        .replace(/^[-| ]+|[| ]+$/g, '')
        .slice(0, 300);
      if (score > (best?.score ?? MIN_QUOTE_SCORE))
        best = { score, text: `${path}:${index + 1} may settle it: "${quote}"` };
    }
  }
  return best?.text;
}
