import {
  Flow,
  Fresh,
  inputsOf,
  keeping,
  mapInputs,
  nextId,
  renumbered,
  routeOf,
  type Script,
  type Step,
} from './script.ts';

/**
 * The last step of another script, to follow this one and use its data and its login. It brings along the steps
 * for which this one has no like. `choose` picks among several.
 */
export function pointedAt(script: Script, other: Script, choose = (steps: Step[]) => steps.at(-1)): Script {
  const steps = renumbered(other, nextId(script));
  const twinOf = (id: number) => {
    const giver = steps.find((step) => step.id === id);
    const alike = script.filter(
      (step) => giver && step.login === giver.login && routeOf(step) === routeOf(giver),
    );
    return (giver?.login ? alike.at(-1) : choose(alike))?.id ?? id;
  };
  const pointed = steps.map((step) => ({
    ...mapInputs(step, (leaf) =>
      leaf instanceof Flow ? new Flow(twinOf(leaf.step), leaf.path, leaf.prefix) : leaf,
    ),
    after: step.after?.map(twinOf),
  }));
  return keeping(pointed, (step) => step === pointed.at(-1)).map((step) => renewed(step, script));
}

/** The step with other unique texts than any in the script, so that it can follow it. */
export function renewed(step: Step, script: Script): Step {
  if (step.login) return step;
  const used = script.flatMap(inputsOf).flatMap(([, leaf]) => (leaf instanceof Fresh ? leaf.text : []));
  const free = (text: string): string => (used.includes(text) ? free(text.replace(/@|\s*$/, 'x$&')) : text);
  return mapInputs(step, (leaf, [place]) =>
    leaf instanceof Fresh && place === 'body' ? new Fresh(free(leaf.text)) : leaf,
  );
}

/** The steps that made what a step is about. A login makes no data, so headers do not count. */
export const subjectsOf = (step: Step): number[] =>
  inputsOf(step).flatMap(([at, leaf]) => (leaf instanceof Flow && at[0] !== 'headers' ? leaf.step : []));
