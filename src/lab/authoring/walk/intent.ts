// A change that the suite misses can be a correction. Only a crash or lost data shows by itself that it is not.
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
/** A name on no more lines of the docs than this has its full weight. */
const RARE = 3;
/** A line that is beside the point misleads, so below this there is no quote. */
const LEAST_SCORE = 0.9;

/** The case's `expected_because`. `about` are the words by which docs speak of what the shape breaks. */
export function intentOf(witnesses: MadeCheck[], about: string[], tree: Tree): string {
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

/** The line of the docs that speaks most of what the witnesses send and show. */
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
  const wordsOf = (text: string) => text.split(/[^\w$]+/);
  const everyLine = docs.flatMap(({ lines }) => lines.map(wordsOf));
  const inPaths = witnesses.flatMap(({ script }) => script.flatMap(({ path }) => path));
  // A name counts for more, the more witnesses have it and the fewer lines do. A part of a path says little.
  const weights = names.map((name) => {
    const share = witnesses.filter((each) => namesIn(each).includes(name)).length / witnesses.length;
    const rarity = Math.min(1, RARE / everyLine.filter((words) => words.includes(name)).length);
    return { name, weight: share * rarity * (inPaths.includes(name) ? 0.5 : 1) };
  });
  const mentions = (text: string) => {
    const words = wordsOf(text);
    return weights.reduce((sum, { name, weight }) => sum + (words.includes(name) ? weight : 0), 0);
  };
  const topics = about.map((word) => new RegExp(`\\b${word.replace(/[^\w ]/g, '.')}`, 'i'));

  let best: { score: number; text: string } | undefined;
  for (const { path, lines } of docs) {
    for (const [index, line] of lines.entries()) {
      // Headings, markup and badges promise nothing.
      if (/^(#|\s*(<|\[?!\[))/.test(line)) continue;
      const topical = Math.min(2, topics.filter((topic) => topic.test(line)).length);
      const nearby = Math.min(1, mentions(lines.slice(Math.max(0, index - 6), index + 1).join(' ')));
      const score = mentions(line) + (topical * nearby) / 2.5;
      const quote = line
        .replace(/\s+/g, ' ')
        .replace(/^[-| ]+|[| ]+$/g, '')
        .slice(0, 300);
      if (score > (best?.score ?? LEAST_SCORE))
        best = { score, text: `${path}:${index + 1} may settle it: "${quote}"` };
    }
  }
  return best?.text;
}
