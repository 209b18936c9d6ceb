import { isRecord, without, withValue, type Path, type Script, type Step, type Value } from './script.ts';

/** One way to make a script smaller. Reductions can be applied one after another. */
type Reduction = [name: string, apply: (script: Script) => Script];

const MAX_ROUNDS = 3;

/** The paths of a body's fields, at any depth but inside lists. */
const fieldsIn = (value?: Value): Path[] =>
  Object.entries<Value>(isRecord(value) ? value : {}).flatMap(([name, each]) => [
    [name],
    ...fieldsIn(each).map((path) => [name, ...path]),
  ]);
const has = (body: Value | undefined, path: Path) =>
  fieldsIn(body).some((each) => String(each) === String(path));

function possibleReductions(script: Script): Reduction[] {
  const edit = (id: number, change: (step: Step) => Partial<Step>) => (steps: Script) =>
    steps.map((step) => (step.id === id ? { ...step, ...change(step) } : step));
  const omit = <T>(record: Record<string, T>, name: string) =>
    Object.fromEntries(Object.entries(record).filter(([key]) => key !== name));

  const steps = script.slice(0, -1).map(({ id }): Reduction => [`${id}`, (all) => without(all, id)]);
  const inputs = script
    .filter(({ login }) => !login)
    .flatMap(({ id, query, headers, body, together }): Reduction[] => [
      ...(together
        ? [[`${id} together`, edit(id, () => ({ together: undefined }))] satisfies Reduction]
        : []),
      ...Object.keys(query).map((name): Reduction => [
        `${id} ?${name}`,
        edit(id, (step) => ({ query: omit(step.query, name) })),
      ]),
      ...Object.keys(headers).map((name): Reduction => [
        `${id} ${name}:`,
        edit(id, (step) => ({ headers: omit(step.headers, name) })),
      ]),
      ...fieldsIn(body).map((path): Reduction => [
        `${id} .${path.join('.')}`,
        edit(id, (step) => (has(step.body, path) ? { body: withValue(step.body, path, undefined) } : {})),
      ]),
    ]);
  // Inputs that refer to the script's own data are kept, because they isolate a check from the checks before it.
  const removesFlow = (reduction: Reduction) => countFlows(reduction[1](script)) < countFlows(script);
  return [...steps.reverse(), ...inputs.filter((reduction) => !removesFlow(reduction))].filter(
    ([, apply]) => apply(script).at(-1)?.id === script.at(-1)?.id,
  );
}

const countFlows = (script: Script) => JSON.stringify(script).split('"prefix":').length;

/**
 * Returns the smallest script found for which `shows` is still true, or undefined if it is false for the given script.
 * Each call of `shows` restarts the app, so scripts are passed in batches. Only the first of a batch runs on fresh
 * data.
 */
export async function shrink(
  given: Script,
  shows: (scripts: Script[]) => Promise<boolean[]>,
): Promise<Script | undefined> {
  let confirmed: Script | undefined;
  let best = given;
  const needed = new Set<string>();
  for (let round = 1; ; round++) {
    const reductions =
      round > MAX_ROUNDS ? [] : possibleReductions(best).filter(([name]) => !needed.has(name));
    const [holds, ...alone] = await shows([best, ...reductions.map(([, apply]) => apply(best))]);
    if (!holds) return confirmed;
    const safe = reductions.filter((_, index) => alone[index]);
    if (!safe.length) return best;

    let script = (confirmed = best);
    const cumulative = safe.map(([, apply]) => (script = apply(script))).reverse();
    const first = (await shows(cumulative)).indexOf(true);
    if (first === 0) return cumulative[0];
    needed.add(safe[first < 0 ? 0 : safe.length - first]?.[0] ?? '');
    best = cumulative[first] ?? best;
  }
}
