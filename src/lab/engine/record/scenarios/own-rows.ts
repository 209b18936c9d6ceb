// Gives a script rows of its own. A row that the app starts with is shared by all scenarios: it sells out, and a change to it lasts.
import {
  changesData,
  Flow,
  isIdSegment,
  lastOf,
  leafText,
  mapInputs,
  nameAt,
  nextId,
  nounsOf,
  pointedAt,
  renumbered,
  stem,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Script,
  type Step,
} from '../../../source/index.ts';

/** The kind of row that the id at this place in the path names. */
export const nounBefore = (step: Step, at: number): string | undefined =>
  nounsOf({ ...step, path: step.path.slice(0, at) }).at(-1);

/** The kind of row that an input names by a plain id, as in `productId: 4` or `/products/4`. */
function nounOfId(step: Step, leaf: Leaf, path: Path): string | undefined {
  if (leaf === null || typeof leaf === 'object') return undefined;
  if (path[0] !== 'path') return /.id$/i.test(nameAt(path)) ? stem(nameAt(path)) : undefined;
  return isIdSegment(leaf) ? nounBefore(step, Number(path[1])) : undefined;
}

/** Each row that a write names by a plain id is first made, if a known request makes such rows. Without any, returns the script itself. */
export function withOwnRows(script: Script, { ids, examples }: AppKnowledge): Script {
  const steps: Script = [];
  const made = new Map<string, Flow>();
  function ownRow(noun: string): Flow | undefined {
    for (const [route, path] of ids) {
      const [example] = examples.get(route) ?? [];
      if (!example || nounsOf(lastOf(example)).at(-1) !== noun) continue;
      const creation = renumbered(pointedAt(steps, example), nextId([...script, ...steps]));
      steps.push(...creation);
      return new Flow(lastOf(creation).id, path);
    }
    return undefined;
  }
  for (const step of script) {
    const own = mapInputs(step, (leaf, path) => {
      const noun = step.login || path[0] === 'headers' ? undefined : nounOfId(step, leaf, path);
      const key = `${noun} ${leafText(leaf)}`;
      const row = noun && (made.get(key) ?? (changesData(step) ? ownRow(noun) : undefined));
      if (row) made.set(key, row);
      return row || leaf;
    });
    steps.push(own);
  }
  return made.size ? renumbered(steps) : script;
}
