// Derives scripts that the suite never sent, since recordings alone cover too little of an app.
import {
  differences,
  Flow,
  isIdName,
  isIdSegment,
  isParameter,
  isRecord,
  isWrite,
  isZoneName,
  withNeeds,
  lastOf,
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
const MAX_WRITES = 30;
const MAX_READS = 60;

/** Scripts for a request that the docs or the source name, with its parameters filled from known paths. */
export function scriptsForNamed(named: Step, { examples, fields, things }: AppKnowledge): Script[] {
  const known = [...examples.values()].flatMap((scripts) => scripts.slice(0, 1));
  const depth = named.path.findLastIndex(isParameter) + 1;
  const fits = (path: Leaf[]) =>
    path.length >= depth &&
    named.path.slice(0, depth).every((segment, index) => isParameter(segment) || segment === path[index]);
  const bases = new Map(
    known
      .filter(
        (script) => fits(lastOf(script).path) && !(isWrite(named) && isOwnAccount(lastOf(script), depth)),
      )
      // The map keeps the last script for each path, so those that make their own data are sorted last.
      .sort((a, b) => Math.min(1, subjectsOf(lastOf(a)).length) - Math.min(1, subjectsOf(lastOf(b)).length))
      .map((script) => [
        routeOf({ ...lastOf(script), method: '', path: lastOf(script).path.slice(0, depth) }),
        script,
      ]),
  );
  const guess = [{ ...named, path: named.path.map((segment) => (isParameter(segment) ? '1' : segment)) }];

  return [...[...bases.values()].slice(0, 3), ...(bases.size ? [] : [guess])].map((script) => {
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
    return withNeeds([...script.slice(0, -1), whole], whole);
  });
}

/** Whether the path names the account that is logged in. Changing or deleting that would break all later requests. */
function isOwnAccount({ path, headers, after = [] }: Step, depth: number): boolean {
  const logins = [
    ...after,
    ...Object.values(headers).flatMap((leaf) => (leaf instanceof Flow ? leaf.step : [])),
  ];
  return path.slice(0, depth).some((leaf) => leaf instanceof Flow && logins.includes(leaf.step));
}

/**
 * For a read that lists items with ids, returns scripts that create a similar item, and then read, change and delete
 * it.
 */
export function scriptsAroundList(script: Script, json: Json | undefined): Script[] {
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

/** Pairs each write with each read whose reply the write changes, unless a lead already has that pair. */
export async function writeReadPairs(
  send: Send,
  { examples }: AppKnowledge,
  leads: Lead[],
): Promise<Script[]> {
  const known = new Set(
    leads.flatMap(({ script }) => script.map((step) => `${routeOf(step)} ${routeOf(script.at(-1) as Step)}`)),
  );
  const own = [...examples.values()].flatMap((scripts) =>
    scripts.filter((each) => subjectsOf(each.at(-1) as Step).length).slice(0, 1),
  );
  const found: Script[] = [];
  for (const script of own.filter((each) => isWrite(each.at(-1) as Step)).slice(0, MAX_WRITES)) {
    const [before, write] = [script.slice(0, -1), script.at(-1) as Step];
    const reads = own
      .map((other) => pointedAt(before, other))
      .flatMap((steps) => (steps.length === 1 ? steps : []))
      .filter((read) => !isWrite(read) && !known.has(`${routeOf(write)} ${routeOf(read)}`))
      .filter((read) => subjectsOf(read).some((id) => subjectsOf(write).includes(id)))
      .slice(0, MAX_READS);
    const from = (first: number) => reads.map((read, index) => ({ ...read, id: first + index }));
    const first = nextId(script);
    const answers = reads.length
      ? await send([...before, ...from(first), write, ...from(first + reads.length)])
      : [];
    for (const [index, read] of reads.entries()) {
      const [beforeWrite, afterWrite] = [
        answers[before.length + index],
        answers[script.length + reads.length + index],
      ];
      if (
        beforeWrite &&
        afterWrite &&
        [...differences(beforeWrite, afterWrite)].some(
          (view) => view.kind !== 'status' && !isIdName(subjectOf(view)),
        )
      )
        found.push([...script, { ...read, id: first }]);
    }
  }
  return found;
}

/**
 * Returns the names that a read recognises as query parameters: those that get another reply than a made-up name
 * does.
 */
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
    const [baseline, ...answers] = (await send([...script.slice(0, -1), ...steps])).slice(script.length - 1);
    return groups.slice(1).filter((_, index) => {
      const answer = answers[index];
      if (!baseline || !answer) return false;
      return (
        answer.status !== baseline.status ||
        (!differences(baseline, answer).next().done && !isNoise([baseline, answer]))
      );
    });
  };
  const untried = names.filter((name) => !(name in read.query));
  const groups = Array.from({ length: Math.ceil(untried.length / NAMES_AT_ONCE) }, (_, index) =>
    untried.slice(index * NAMES_AT_ONCE, (index + 1) * NAMES_AT_ONCE),
  );
  const recognised = await ask([['qqzx'], ...groups]);
  // If every group changes the reply, the cause is the number or the order of the parameters, and not their names.
  if (!recognised.length || (recognised.length === groups.length && groups.length > 3)) return [];
  return (await ask([['qqzx'], ...recognised.flat().map((name) => [name])])).flat();
}
