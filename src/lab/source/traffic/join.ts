import {
  Flow,
  Fresh,
  inputsOf,
  withNeeds,
  mapInputs,
  nextId,
  renumbered,
  routeOf,
  type Script,
  type Step,
} from './script.ts';

/**
 * Adapts the last step of `other` to follow `script`, and to use that script's data and login. Steps that it needs, and
 * for which `script` has no equivalent, come along. `choose` picks among several equivalents.
 */
export function pointedAt(script: Script, other: Script, choose = (steps: Step[]) => steps.at(-1)): Script {
  const steps = renumbered(other, nextId(script));
  const equivalentId = (id: number) => {
    const original = steps.find((step) => step.id === id);
    const alike = script.filter(
      (step) => original && step.login === original.login && routeOf(step) === routeOf(original),
    );
    return (original?.login ? alike.at(-1) : choose(alike))?.id ?? id;
  };
  const pointed = steps.map((step) => ({
    ...mapInputs(step, (leaf) =>
      leaf instanceof Flow ? new Flow(equivalentId(leaf.step), leaf.path, leaf.prefix) : leaf,
    ),
    after: step.after?.map(equivalentId),
  }));
  return withNeeds(pointed, pointed.at(-1)).map((step) => renewed(step, script));
}

/** Changes a step's unique texts so that none repeats a text in `script`. */
export function renewed(step: Step, script: Script): Step {
  if (step.login) return step;
  const used = script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Fresh ? leaf.text : []));
  const unusedText = (text: string): string =>
    used.includes(text) ? unusedText(text.replace(/@|\s*$/, 'x$&')) : text;
  return mapInputs(step, (leaf, [place]) =>
    leaf instanceof Fresh && place === 'body' ? new Fresh(unusedText(leaf.text)) : leaf,
  );
}

/** The ids of the steps that created the data which a step uses. A login creates no data, so headers do not count. */
export const subjectsOf = (step: Step): number[] =>
  inputsOf(step).flatMap(([at, leaf]) => (leaf instanceof Flow && at[0] !== 'headers' ? leaf.step : []));
