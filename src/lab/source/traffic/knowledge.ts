import {
  Flow,
  inputsOf,
  isIdSegment,
  isRecord,
  isWrite,
  withNeeds,
  leavesOf,
  nameAt,
  routeOf,
  type Answer,
  type Json,
  type Leaf,
  type Path,
  type Script,
  type Value,
} from './script.ts';

const MAX_VALUES = 40;

/** The inputs that the app has been seen to accept, and the values that it has returned. */
export class AppKnowledge {
  /** By route: the query's parameters, and the body's fields, each with values that were accepted. */
  readonly parameters = new Map<string, Map<string, Value[]>>();
  readonly fields = new Map<string, Map<string, Value[]>>();
  /** The values seen for each field name, in requests and replies. */
  readonly values = new Map<string, Leaf[]>();
  /** The names of the fields that replies have. */
  readonly shown: string[] = [];
  /** The literal segments of the app's routes. Varying one would only miss the route. */
  readonly fixedSegments = new Set<Leaf>();
  /** By the route of a read: one record that the route returned, without its id. */
  readonly things = new Map<string, Record<string, Json>>();
  /** By the route of a POST: the path in its reply to the new record's id. */
  readonly ids = new Map<string, Path>();
  /** By route: short scripts that end in a request to it which succeeds. */
  readonly examples = new Map<string, Script[]>();

  learn(script: Script, answers: Answer[]): void {
    for (const [index, step] of script.entries()) {
      const answer = answers[index];
      if (!answer?.status || answer.status >= 400 || step.login) continue;
      const route = routeOf(step);
      for (const [name, leaf] of Object.entries(step.query)) this.takes(this.parameters, route, name, leaf);
      for (const [name, value] of Object.entries(isRecord(step.body) ? step.body : {}))
        this.takes(this.fields, route, name, value);
      for (const [path, leaf] of [...inputsOf(step), ...leavesOf(answer.json).slice(0, 200)])
        if (typeof leaf !== 'object' && !isNow(leaf) && String(leaf).length < 60)
          add(this.values, nameAt(path), leaf);
      for (const [path] of leavesOf(answer.json).slice(0, 200))
        if (!this.shown.includes(nameAt(path))) this.shown.push(nameAt(path));
      if (!isWrite(step) && isRecord(answer.json) && !this.things.has(route))
        this.things.set(route, withoutId(answer.json));
      const [id] =
        leavesOf(answer.json).find(([path]) => path.length < 3 && /^_?id$/.test(nameAt(path))) ?? [];
      if (id && step.method === 'POST' && !step.path.slice(-1).some(isIdSegment)) this.ids.set(route, id);
      if (index === script.length - 1 || isWrite(step))
        add(this.examples, route, withNeeds(script.slice(0, index + 1), step), 6);
    }
  }

  /**
   * The values seen for a field name. A name such as `title:contains` or `filter[title]` also gets those of `title`.
   */
  valuesOf(name: string): Leaf[] {
    return [...new Set([name, ...name.split(/[^a-z\d]+/i)])].flatMap(
      (each) => (each && this.values.get(each)) || [],
    );
  }

  /**
   * Records an accepted input. A value that contains a `Flow` is valid only in its own script, so only its name is
   * kept.
   */
  takes(by: AppKnowledge['fields'], route: string, name: string, value?: Value): void {
    const names = by.get(route) ?? new Map<string, Value[]>();
    by.set(route, names.set(name, names.get(name) ?? []));
    if (value !== undefined && !leavesOf(value).some(([, leaf]) => leaf instanceof Flow))
      add(names, name, value);
  }
}

export const withoutId = (record: Record<string, Json>): Record<string, Json> =>
  Object.fromEntries(Object.entries(record).filter(([name]) => name !== 'id'));

/** Whether a value is a current time or a random UUID, and so will differ in the next run. */
export function isNow(leaf: Leaf): boolean {
  if (typeof leaf === 'number')
    return [leaf, leaf * 1000].some((ms) => Math.abs(ms - Date.now()) < 86_400_000);
  if (typeof leaf !== 'string') return false;
  const days = leaf.match(/\d{4}-\d\d-\d\d(?=[T ]\d)/g) ?? [];
  return (
    days.some((day) => Math.abs(Date.parse(day) - Date.now()) < 2 * 86_400_000) ||
    /[\da-f]{8}-[\da-f-]{27}/i.test(leaf)
  );
}

function add<T>(lists: Map<string, T[]>, key: string, item: T, limit = MAX_VALUES): void {
  const list = lists.get(key) ?? [];
  const text = JSON.stringify(item);
  if (list.length < limit && !list.some((each) => JSON.stringify(each) === text))
    lists.set(key, [...list, item]);
}
