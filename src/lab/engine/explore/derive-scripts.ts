// Recordings are too thin by themselves, so these make requests that the suite never sent.
import {
  differences,
  Flow,
  isIdName,
  isIdSegment,
  isParameter,
  isRecord,
  isWrite,
  isZoneName,
  keeping,
  nextId,
  pointedAt,
  routeOf,
  subjectOf,
  subjectsOf,
  valueAt,
  withoutId,
  type Answer,
  type AppKnowledge,
  type Json,
  type Leaf,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Lead } from './lead.ts';
import type { Send } from './replayer.ts';

const NAMES_AT_ONCE = 20;
const MOST_WRITES = 30;
const MOST_READS = 60;

/** Scripts for a request that the docs or the source name, with its parameters filled from known paths. */
export function filledIn(named: Step, { examples, fields, things }: AppKnowledge): Script[] {
  const known = [...examples.values()].flatMap((scripts) => scripts.slice(0, 1));
  const lastOf = (script: Script) => script.at(-1) as Step;
  const depth = named.path.findLastIndex(isParameter) + 1;
  const fits = (path: Leaf[]) =>
    path.length >= depth &&
    named.path.slice(0, depth).every((segment, index) => isParameter(segment) || segment === path[index]);
  const hosts = new Map(
    known
      .filter(
        (script) => fits(lastOf(script).path) && !(isWrite(named) && isOwnAccount(lastOf(script), depth)),
      )
      // The last for each path counts: one that makes its own data, if any does.
      .sort((a, b) => Math.min(1, subjectsOf(lastOf(a)).length) - Math.min(1, subjectsOf(lastOf(b)).length))
      .map((script) => [
        routeOf({ ...lastOf(script), method: '', path: lastOf(script).path.slice(0, depth) }),
        script,
      ]),
  );
  const guess = [{ ...named, path: named.path.map((segment) => (isParameter(segment) ? '1' : segment)) }];

  return [...[...hosts.values()].slice(0, 3), ...(hosts.size ? [] : [guess])].map((script) => {
    const last = lastOf(script);
    const path = named.path.map((segment, index) =>
      index < depth ? (last.path[index] ?? segment) : segment,
    );
    const step = { ...named, id: last.id, path, headers: last.headers, after: last.after };
    const samples = [...(fields.get(routeOf(step)) ?? [])].flatMap(([name, [value]]) =>
      value === undefined ? [] : [[name, value] as const],
    );
    const body = samples.length
      ? Object.fromEntries(samples)
      : (things.get(routeOf({ ...step, method: 'GET' })) ?? {});
    const whole = isWrite(step) && step.method !== 'DELETE' ? { ...step, body } : step;
    return keeping([...script.slice(0, -1), whole], (each) => each === whole);
  });
}

/** To change or delete the account that logs in would end all requests after it. */
function isOwnAccount({ path, headers, after = [] }: Step, depth: number): boolean {
  const logins = [
    ...after,
    ...Object.values(headers).flatMap((leaf) => (leaf instanceof Flow ? leaf.step : [])),
  ];
  return path.slice(0, depth).some((leaf) => leaf instanceof Flow && logins.includes(leaf.step));
}

/** For a read that lists things with ids: making one like them, and reading, changing and deleting that. */
export function aroundList(script: Script, json: Json | undefined): Script[] {
  const list = script.at(-1);
  const items = Array.isArray(json) ? json : Object.values(isRecord(json) ? json : {}).find(Array.isArray);
  const item: Json | undefined = (items as Json[] | undefined)?.[0];
  if (
    !list ||
    isWrite(list) ||
    list.path.slice(-1).some(isIdSegment) ||
    !isRecord(item) ||
    !valueAt(item, ['id'])
  )
    return [];

  const body = withoutId(item);
  const post: Step = { ...list, method: 'POST', query: {}, body };
  const one = (method: string, offset: number): Step => ({
    ...post,
    id: nextId(script) + offset,
    method,
    path: [...list.path, new Flow(post.id, ['id'])],
    body: method.startsWith('P') ? body : undefined,
  });
  const made = [...script.slice(0, -1), post];
  const all = { ...list, query: {}, id: nextId(script) + 2 };
  return [
    [...made, one('GET', 0)],
    [...made, all],
    ...['PATCH', 'PUT'].map((method) => [...made, one(method, 0), one('GET', 1)]),
    [...made, one('DELETE', 0), all],
  ];
}

/** Each write with each read of the same data that it changes, unless a lead has the two already. */
export async function effectsOf(send: Send, { examples }: AppKnowledge, leads: Lead[]): Promise<Script[]> {
  const known = new Set(
    leads.flatMap(({ script }) => script.map((step) => `${routeOf(step)} ${routeOf(script.at(-1) as Step)}`)),
  );
  const own = [...examples.values()].flatMap((scripts) =>
    scripts.filter((each) => subjectsOf(each.at(-1) as Step).length).slice(0, 1),
  );
  const found: Script[] = [];
  for (const script of own.filter((each) => isWrite(each.at(-1) as Step)).slice(0, MOST_WRITES)) {
    const [before, write] = [script.slice(0, -1), script.at(-1) as Step];
    const reads = own
      .map((other) => pointedAt(before, other))
      .flatMap((steps) => (steps.length === 1 ? steps : []))
      .filter((read) => !isWrite(read) && !known.has(`${routeOf(write)} ${routeOf(read)}`))
      .filter((read) => subjectsOf(read).some((id) => subjectsOf(write).includes(id)))
      .slice(0, MOST_READS);
    const from = (first: number) => reads.map((read, index) => ({ ...read, id: first + index }));
    const first = nextId(script);
    const answers = reads.length
      ? await send([...before, ...from(first), write, ...from(first + reads.length)])
      : [];
    for (const [index, read] of reads.entries()) {
      const [old, fresh] = [answers[before.length + index], answers[script.length + reads.length + index]];
      if (
        old &&
        fresh &&
        [...differences(old, fresh)].some((view) => view.kind !== 'status' && !isIdName(subjectOf(view)))
      )
        found.push([...script, { ...read, id: first }]);
    }
  }
  return found;
}

/** The names that a read treats otherwise than a name which means nothing. */
export async function knownParameters(
  send: Send,
  script: Script,
  names: string[],
  isNoise: (answers: [Answer, Answer]) => boolean,
): Promise<string[]> {
  const read = script.at(-1) as Step;
  const ask = async (groups: string[][]) => {
    const steps = groups.map((group, index) => ({
      ...read,
      id: read.id + index,
      query: {
        ...read.query,
        ...Object.fromEntries(group.map((name) => [name, isZoneName(name) ? 'No/Where' : 'z,z z'])),
      },
    }));
    const [nonsense, ...answers] = (await send([...script.slice(0, -1), ...steps])).slice(script.length - 1);
    return groups.slice(1).filter((_, index) => {
      const answer = answers[index];
      if (!nonsense || !answer) return false;
      return (
        answer.status !== nonsense.status ||
        (!differences(nonsense, answer).next().done && !isNoise([nonsense, answer]))
      );
    });
  };
  const untried = names.filter((name) => !(name in read.query));
  const groups = Array.from({ length: Math.ceil(untried.length / NAMES_AT_ONCE) }, (_, index) =>
    untried.slice(index * NAMES_AT_ONCE, (index + 1) * NAMES_AT_ONCE),
  );
  const telling = await ask([['qqzx'], ...groups]);
  // Where all of them tell, it is their number or their order that does.
  if (!telling.length || (telling.length === groups.length && groups.length > 3)) return [];
  return (await ask([['qqzx'], ...telling.flat().map((name) => [name])])).flat();
}
