// Names the variables that hold replies. A check and its report use the same names.
import { Flow, inputsOf, isIdSegment, type Script, type Step } from '../../source/index.ts';

/** JavaScript's keywords, and the names that generated checks use for other things. */
const RESERVED = new Set(
  `await break case catch class const continue debugger default delete do else enum eval export extends false finally for
  function if implements import in instanceof interface let new null package private protected public return static super
  switch this throw true try typeof undefined var void while with yield Buffer Promise encodeURIComponent setTimeout
  after before body count crawl eventually expect follow inflict item json lines page paged reply request sleep test
  watch watched whole writing`.split(/\s+/),
);

/** The singular of the last noun in the step's path. */
function baseName({ path, capture }: Step): string {
  if (capture) return capture.from === 'mail' ? 'mail' : 'csrf';
  const noun = (path.findLast((segment) => !isIdSegment(segment)) ?? '') as string;
  const word = noun
    .replace(/ies$/, 'y')
    .replace(/(?<!s)s$/, '')
    .replace(/\W+(\w?)/g, (_, next: string) => next.toUpperCase());
  return RESERVED.has(word) || /^(\d|$)/.test(word) ? 'created' : word;
}

/** The ids of the steps from whose replies another step takes a value. */
export const idsOfUsedReplies = (script: Script): Set<number> =>
  new Set(script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Flow ? leaf.step : [])));

/** A variable's name for the reply to each of the steps with these ids: `project`, `task`, `task2`. */
export function replyNames(script: Script, ids = idsOfUsedReplies(script)): Map<number, string> {
  const names = new Map<number, string>();
  for (const step of script.filter(({ id }) => ids.has(id))) {
    const base = baseName(step);
    let name = base;
    for (let count = 2; [...names.values()].includes(name); count++) name = `${base}${count}`;
    names.set(step.id, name);
  }
  return names;
}
