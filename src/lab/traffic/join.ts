import {
  Flow,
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
    return choose(script.filter((step) => giver && routeOf(step) === routeOf(giver)))?.id ?? id;
  };
  const pointed = steps.map((step) => ({
    ...mapInputs(step, (leaf) =>
      leaf instanceof Flow ? new Flow(twinOf(leaf.step), leaf.path, leaf.prefix) : leaf,
    ),
    after: step.after?.map(twinOf),
  }));
  return keeping(pointed, (step) => step === pointed.at(-1));
}

/** The steps that made what a step is about. A login makes no data, so headers do not count. */
export const subjectsOf = (step: Step): number[] =>
  inputsOf(step).flatMap(([at, leaf]) => (leaf instanceof Flow && at[0] !== 'headers' ? leaf.step : []));
