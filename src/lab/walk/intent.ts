// A change that the suite misses can be a correction. Only a crash or lost data shows by itself that it is not.
import { decodeText } from '../base/text.ts';
import { inputsOf, isWrite, leavesOf, nameAt, type Step } from '../traffic/script.ts';
import { shown, subjectOf } from '../traffic/views.ts';
import { isDoc } from '../traffic/words.ts';
import { sortedFiles, type Tree } from '../tree/tree.ts';
import type { MadeCheck } from './settle.ts';

export const UNCONFIRMED = 'Intent unconfirmed';

/** The case's `expected_because`. `about` are the words by which docs speak of what the shape breaks. */
export function intentOf(witnesses: MadeCheck[], about: string[], tree: Tree): string {
  for (const { script, expected, bug } of witnesses) {
    const { view, right } = expected[0] ?? {};
    if (view?.kind === 'status' && Number(bug?.wrong) >= 500)
      return `With the change, the app fails with ${shown(bug?.wrong)} where it answered ${shown(right)}`;
    if (view?.kind !== 'value' || isWrite(script.at(-1) as Step)) continue;
    const written = script.flatMap(({ body }) => leavesOf(body)).findLast(([path]) => nameAt(path) === subjectOf(view));
    if (written && written[1] === right)
      return `Data is lost: with the change, \`${subjectOf(view)}\` is written as ${shown(right)} and reads back as ${shown(bug?.wrong)}`;
  }
  const passage = closestPassage(witnesses, about, tree);
  return `${UNCONFIRMED}: decide whether the clean behavior is the right one.${passage ? ` ${passage}` : ''}`;
}

function closestPassage(witnesses: MadeCheck[], about: string[], tree: Tree): string | undefined {
  const namesIn = ({ script, expected }: MadeCheck) => [
    ...script.slice(-2).flatMap(inputsOf).flatMap(([path]) => (path[0] === 'path' ? [] : nameAt(path))),
    ...expected.map(({ view }) => subjectOf(view)),
  ];
  const names = [...new Set(witnesses.flatMap(namesIn))].filter(Boolean);
  const share = (name: string) => witnesses.filter((each) => namesIn(each).includes(name)).length / witnesses.length;
  let best: { score: number; text: string } | undefined;
  for (const [path, { bytes }] of sortedFiles(tree).filter(([each]) => isDoc(each))) {
    for (const [index, line] of decodeText(bytes).split('\n').entries()) {
      const words = line.split(/[^\w$]+/);
      const named = names.filter((name) => words.includes(name)).reduce((sum, name) => sum + share(name), 0);
      const topical = about.filter((word) => line.toLowerCase().includes(word.toLowerCase())).length;
      const score = Math.min(named, 2) + Math.min(topical, 2);
      if (named >= 0.5 && topical && score > (best?.score ?? 0))
        best = { score, text: `${path}:${index + 1} may settle it: "${line.replace(/\s+/g, ' ').replace(/^[| ]+|[| ]+$/g, '').slice(0, 300)}"` };
    }
  }
  return best?.text;
}
