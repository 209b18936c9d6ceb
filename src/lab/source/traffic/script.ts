// A script is a short sequence of HTTP requests, as plain data that can be replayed on any fresh copy.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Path = (string | number)[];

/** A placeholder for a value in the reply to an earlier step, such as an id or a token. */
export class Flow {
  constructor(
    readonly step: number,
    readonly path: Path,
    readonly prefix = '',
  ) {}
}

/** Text that the app requires to be unique, such as an email address. Each run of a script adds its own number. */
export class Fresh {
  constructor(readonly text: string) {}

  numbered(run: number): string {
    if (this.text.includes('@')) return this.text.replace('@', `${run}@`);
    return this.text.replace(/\s*$/, (end) => `${this.text.trim().includes(' ') ? ' ' : ''}${run}${end}`);
  }
}

export type Leaf = null | boolean | number | string | Flow | Fresh;
export type Value = Leaf | Value[] | { [key: string]: Value };

/** Where to find a token that is not in a JSON reply. The step's reply is then treated as `{ token }`. */
export interface Capture {
  /** With `mail`, the step reads the copy's mailbox instead of calling the app, and `query.to` is the address. */
  from: 'page' | 'cookie' | 'mail';
  /** The cookie's name, or else a regular expression whose group is the token. */
  pattern: string;
}

export interface Step {
  /** Unique within its script. */
  id: number;
  method: string;
  /** Decoded segments. */
  path: Leaf[];
  query: Record<string, Leaf>;
  headers: Record<string, Leaf>;
  /** Sent as JSON. */
  body?: Value;
  /** Sends `body` as a form. */
  isForm?: boolean;
  /** A raw body, sent unchanged in place of `body`. */
  raw?: string;
  /** Appended to the path without encoding. */
  tail?: string;
  /** The step's route before unusual values were put in its path. */
  route?: string;
  /** Marks a step that logs in the user with this number. Such steps are never varied. */
  login?: number;
  capture?: Capture;
  /** A delay before the step is sent. */
  pauseMs?: number;
  /** Waits until the last accepted write is a millisecond old, so that no two rows get one timestamp and then sort by chance. */
  isSpaced?: boolean;
  /** The ids of steps that must come first, such as those that set the cookies which this step needs. */
  after?: number[];
  /** Sent at the same time as the step before. */
  together?: boolean;
  /** If a value from an earlier reply is missing, this step is skipped and the script continues. */
  isSkippable?: boolean;
}
export type Script = Step[];

export interface Answer {
  /** 0 if there was no reply. */
  status: number;
  text: string;
  json?: Json;
  headers: Record<string, string | string[] | undefined>;
}

export const isLeaf = (value: Value | undefined): value is Leaf =>
  value !== undefined &&
  (!value || typeof value !== 'object' || value instanceof Flow || value instanceof Fresh);

export const isRecord = <T extends Value>(value: T | undefined): value is T & Record<string, T> =>
  value !== undefined && !isLeaf(value) && !Array.isArray(value);

export function leavesOf(value: Value | undefined, path: Path = []): [Path, Leaf][] {
  if (value === undefined) return [];
  if (isLeaf(value)) return [[path, value]];
  return Array.isArray(value)
    ? value.flatMap((each, index) => leavesOf(each, [...path, index]))
    : Object.entries(value).flatMap(([key, each]) => leavesOf(each, [...path, key]));
}

export function mapLeaves(value: Value, change: (leaf: Leaf, path: Path) => Value, path: Path = []): Value {
  if (isLeaf(value)) return change(value, path);
  return Array.isArray(value)
    ? value.map((each, index) => mapLeaves(each, change, [...path, index]))
    : Object.fromEntries(
        Object.entries(value).map(([key, each]) => [key, mapLeaves(each, change, [...path, key])]),
      );
}

/** Maps each input of a step. An input's path begins with `path`, `query`, `headers` or `body`. */
export function mapInputs(step: Step, change: (leaf: Leaf, path: Path) => Leaf): Step {
  const { path, query, headers, body } = step;
  const inputs = mapLeaves({ path, query, headers, ...(body !== undefined && { body }) }, change);
  return { ...step, ...(inputs as object) };
}

export const inputsOf = ({ path, query, headers, body }: Step): [Path, Leaf][] =>
  leavesOf({ path, query, headers, body: body ?? [] });

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  let found = value;
  for (const key of path) {
    if (!found || typeof found !== 'object' || !Object.hasOwn(found, key)) return undefined;
    found = (found as Record<string, Json>)[key];
  }
  return found;
}

/** Returns a copy of `value` with `part` at the path, creating missing parents. Undefined removes the field. */
export function withValue(value: Value | undefined, [key, ...rest]: Path, part: Value | undefined): Value {
  if (key === undefined) return part ?? null;
  if (typeof key === 'number') {
    const list = Array.isArray(value) ? value : [];
    return list.toSpliced(key, 1, withValue(list[key], rest, part));
  }
  const record: Record<string, Value> = isRecord(value) ? value : {};
  return part === undefined && !rest.length
    ? Object.fromEntries(Object.entries(record).filter(([name]) => name !== key))
    : { ...record, [key]: withValue(record[key], rest, part) };
}

/** The key of a body that wraps all its fields, as `{ user: { … } }` does. */
export function envelopeOf(body: Value | undefined): string | undefined {
  const [only, another] = Object.entries<Value>(isRecord(body) ? body : {});
  return only && !another && isRecord(only[1]) ? only[0] : undefined;
}

/** The last field name in a path, ignoring list indexes. */
export const nameAt = (path: Path): string => path.findLast((key) => typeof key === 'string') ?? '';

export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

export const isWrite = ({ method }: Pick<Step, 'method'>): boolean =>
  !['GET', 'HEAD', 'OPTIONS'].includes(method);

/** A write that is not part of logging in. */
export const changesData = (step: Step): boolean => isWrite(step) && !step.login;

/**
 * Makes each step that follows a write wait, for an app that goes on working after it has answered one. `previous` is the
 * script that was sent before. Without it, the first step waits in any case.
 */
export const withSettling = (script: Script, ms: number, previous?: Script): Script =>
  script.map((step, at) => {
    const before = at ? script[at - 1] : previous?.at(-1);
    return ms && !step.together && (!before || changesData(before)) ? { ...step, pauseMs: ms } : step;
  });

/** Whether the app refused the request because of load. Such a reply says nothing about the app's logic. */
export const isThrottled = ({ status, headers }: Answer): boolean =>
  status === 429 || (status === 503 && 'retry-after' in headers);

export const isIdSegment = (segment: Leaf): boolean =>
  typeof segment !== 'string' || /^(\d+|[\da-f-]{16,})$/i.test(segment);

/** `GET /api/tasks/:id` */
export const routeOf = ({ method, path }: Step): string =>
  `${method} /${path.map((segment) => (isIdSegment(segment) ? ':id' : (segment as string))).join('/')}`;

/** A step's route before any unusual value was put in its path. */
export const intendedRouteOf = (step: Step): string => step.route ?? routeOf(step);

export const lastOf = (script: Script): Step => script.at(-1) as Step;
export const lastRoute = (script: Script): string => routeOf(lastOf(script));

/** The ids of the steps that a step depends on. */
export const needsOf = (step: Step): number[] => [
  ...inputsOf(step).flatMap(([, leaf]) => (leaf instanceof Flow ? leaf.step : [])),
  ...(step.after ?? []),
];

/** The chosen steps, and all the steps that they depend on. */
export function keeping(script: Script, isChosen: (step: Step) => boolean): Script {
  const needed = new Set<number>();
  const kept = script.toReversed().filter((step) => {
    if (!isChosen(step) && !needed.has(step.id)) return false;
    for (const id of needsOf(step)) needed.add(id);
    return true;
  });
  return regrouped(kept.reverse(), script);
}

/** One step of a script, and all the steps that it depends on. */
export const withNeeds = (script: Script, step: Step | undefined): Script =>
  keeping(script, (each) => each === step);

/** The script without one step, and without the steps that depend on that step. */
export function without(script: Script, id: number): Script {
  const removedIds = new Set([id]);
  const kept = script.filter((step) => {
    if (needsOf(step).some((each) => removedIds.has(each))) removedIds.add(step.id);
    return !removedIds.has(step.id);
  });
  return regrouped(kept, script);
}

/** Clears `together` on a step whose concurrent partners were removed, so that it joins no other step. */
function regrouped(kept: Script, whole: Script): Script {
  const groups = concurrentGroups(whole);
  const groupOf = (step?: Step) => groups.find((group) => group.some(({ id }) => id === step?.id));
  return kept.map((step, index) =>
    step.together && groupOf(step) !== groupOf(kept[index - 1]) ? { ...step, together: undefined } : step,
  );
}

/** Groups the steps that are sent at the same time. */
export function concurrentGroups(script: Script): Step[][] {
  const groups: Step[][] = [];
  for (const step of script) {
    const last = groups.at(-1);
    if (step.together && last) last.push(step);
    else groups.push([step]);
  }
  return groups;
}

/** Renumbers the steps from `first`. References to steps outside the script are unchanged. */
export function renumbered(script: Script, first = 1): Script {
  const ids = new Map(script.map(({ id }, index) => [id, first + index]));
  const idOf = (id: number) => ids.get(id) ?? id;
  return script.map((step) => ({
    ...mapInputs(step, (leaf) =>
      leaf instanceof Flow ? new Flow(idOf(leaf.step), leaf.path, leaf.prefix) : leaf,
    ),
    id: idOf(step.id),
    after: step.after?.map(idOf),
  }));
}

export const nextId = (script: Script): number => Math.max(0, ...script.map(({ id }) => id)) + 1;

/** A key that is equal for scripts which send the same requests. */
export const keyOfScript = (script: Script): string => JSON.stringify(renumbered(script));

/** Makes a step with no dependencies, from a URL as it is sent or as docs write it. */
export function stepOf(method: string, url: string, id = 1): Step {
  const { pathname, searchParams } = new URL(url.replace(/^\/+/, '/'), 'http://app');
  const decoded = (segment: string) => {
    try {
      return decodeURIComponent(segment);
    } catch {
      return segment;
    }
  };
  const path = pathname.slice(1).split('/').map(decoded);
  return { id, method, path, query: Object.fromEntries(searchParams), headers: {} };
}
