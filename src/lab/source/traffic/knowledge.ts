import {
  Flow,
  inputsOf,
  isIdSegment,
  isRecord,
  isWrite,
  keeping,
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

const MOST_VALUES = 40;

/** What the app has been seen to take and give. */
export class AppKnowledge {
  /** By route: the query's parameters, and the body's fields, each with values that were accepted. */
  readonly parameters = new Map<string, Map<string, Value[]>>();
  readonly fields = new Map<string, Map<string, Value[]>>();
  /** By name, from requests and replies alike. */
  readonly values = new Map<string, Leaf[]>();
  /** The names of the fields that replies have. */
  readonly shown: string[] = [];
  /** The segments that the app's routes spell out. To vary one only leads off the route. */
  readonly fixedSegments = new Set<Leaf>();
  /** By a read's route: one thing that it gave, without its id. */
  readonly things = new Map<string, Record<string, Json>>();
  /** By the route of a POST: where its reply has the id of what it made. */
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
        add(
          this.examples,
          route,
          keeping(script.slice(0, index + 1), (each) => each === step),
          6,
        );
    }
  }

  /** Values of a name. One such as `title:contains`, `title_like` or `filter[title]` has those of `title` too. */
  valuesOf(name: string): Leaf[] {
    return [...new Set([name, ...name.split(/[^a-z\d]+/i)])].flatMap(
      (each) => (each && this.values.get(each)) || [],
    );
  }

  /** A value with a flow in it means nothing outside its own script, so only its name is kept. */
  takes(by: AppKnowledge['fields'], route: string, name: string, value?: Value): void {
    const names = by.get(route) ?? new Map<string, Value[]>();
    by.set(route, names.set(name, names.get(name) ?? []));
    if (value !== undefined && !leavesOf(value).some(([, leaf]) => leaf instanceof Flow))
      add(names, name, value);
  }
}

export const withoutId = (thing: Record<string, Json>): Record<string, Json> =>
  Object.fromEntries(Object.entries(thing).filter(([name]) => name !== 'id'));

/** A time that the app took from its clock, or an id that it drew: neither is the same in the next run. */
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

function add<T>(lists: Map<string, T[]>, key: string, item: T, most = MOST_VALUES): void {
  const list = lists.get(key) ?? [];
  const text = JSON.stringify(item);
  if (list.length < most && !list.some((each) => JSON.stringify(each) === text))
    lists.set(key, [...list, item]);
}
