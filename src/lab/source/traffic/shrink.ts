import { isRecord, without, withValue, type Path, type Script, type Step, type Value } from './script.ts';

/** One way to make a script smaller. Cuts can be applied one after another. */
type Cut = [name: string, apply: (script: Script) => Script];

const ROUNDS = 3;

/** The paths of a body's fields, at any depth but inside lists. */
const fieldsIn = (value?: Value): Path[] =>
  Object.entries<Value>(isRecord(value) ? value : {}).flatMap(([name, each]) => [
    [name],
    ...fieldsIn(each).map((path) => [name, ...path]),
  ]);
const has = (body: Value | undefined, path: Path) =>
  fieldsIn(body).some((each) => String(each) === String(path));

function cutsOf(script: Script): Cut[] {
  const edit = (id: number, change: (step: Step) => Partial<Step>) => (steps: Script) =>
    steps.map((step) => (step.id === id ? { ...step, ...change(step) } : step));
  const omit = <T>(record: Record<string, T>, name: string) =>
    Object.fromEntries(Object.entries(record).filter(([key]) => key !== name));

  const steps = script.slice(0, -1).map(({ id }): Cut => [`${id}`, (all) => without(all, id)]);
  const inputs = script
    .filter(({ login }) => !login)
    .flatMap(({ id, query, headers, body, together }): Cut[] => [
      ...(together ? [[`${id} together`, edit(id, () => ({ together: undefined }))] satisfies Cut] : []),
      ...Object.keys(query).map((name): Cut => [
        `${id} ?${name}`,
        edit(id, (step) => ({ query: omit(step.query, name) })),
      ]),
      ...Object.keys(headers).map((name): Cut => [
        `${id} ${name}:`,
        edit(id, (step) => ({ headers: omit(step.headers, name) })),
      ]),
      ...fieldsIn(body).map((path): Cut => [
        `${id} .${path.join('.')}`,
        edit(id, (step) => (has(step.body, path) ? { body: withValue(step.body, path, undefined) } : {})),
      ]),
    ]);
  // What ties a request to the script's own data stays: it keeps a check apart from the checks before it.
  const tied = (cut: Cut) => flowsIn(cut[1](script)) < flowsIn(script);
  return [...steps.reverse(), ...inputs.filter((cut) => !tied(cut))].filter(
    ([, apply]) => apply(script).at(-1)?.id === script.at(-1)?.id,
  );
}

const flowsIn = (script: Script) => JSON.stringify(script).split('"prefix":').length;

/**
 * The smallest script found whose last step still shows what `shows` looks for; nothing if the given one does not.
 * Each call of `shows` costs fresh starts of the app, so it gets many scripts. Only the first meets fresh data.
 */
export async function shrink(
  given: Script,
  shows: (scripts: Script[]) => Promise<boolean[]>,
): Promise<Script | undefined> {
  let sound: Script | undefined;
  let best = given;
  const needed = new Set<string>();
  for (let round = 1; ; round++) {
    const cuts = round > ROUNDS ? [] : cutsOf(best).filter(([name]) => !needed.has(name));
    const [holds, ...alone] = await shows([best, ...cuts.map(([, apply]) => apply(best))]);
    if (!holds) return sound;
    const safe = cuts.filter((_, index) => alone[index]);
    if (!safe.length) return best;

    let script = (sound = best);
    const piled = safe.map(([, apply]) => (script = apply(script))).reverse();
    const first = (await shows(piled)).indexOf(true);
    if (first === 0) return piled[0];
    needed.add(safe[first < 0 ? 0 : safe.length - first]?.[0] ?? '');
    best = piled[first] ?? best;
  }
}
