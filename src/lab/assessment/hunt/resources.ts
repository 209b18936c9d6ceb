// Finds the app's resources: the kinds of item that it stores, and how an item is created, read and changed.
import { memberAccess, type Send } from '../../engine/index.ts';
import {
  Flow,
  inputsOf,
  isRecord,
  lastOf,
  leavesOf,
  nameAt,
  nextId,
  pointedAt,
  routeOf,
  valueAt,
  type Answer,
  type AppKnowledge,
  type Json,
  type Path,
  type Script,
  type Step,
} from '../../source/index.ts';
import { withAgain } from './suspect.ts';
import type { SuspectWriter } from './writer.ts';

const MAX_RESOURCES = 12;
const ID_NAMES = [/^_?id$/, /^(uuid|key|slug|\w+_?id)$/i];

export interface Resource {
  /** The path at which an item is created. */
  name: string;
  /** The script that creates an item. It ends with the POST. */
  create: Script;
  /** The path of the id in the POST's reply. */
  id: Path;
  /** The read whose reply has the item at the path `at`, or a list with the item if `isList`. */
  read: Step;
  at: Path;
  isList: boolean;
  /** Whether sending the same POST twice creates two items that both remain. */
  allowsDuplicates: boolean;
  /** The PATCH and PUT requests that change an item. */
  updates: Step[];
}

/** Returns the read for the item that another POST of the script has created. */
export function readOf({ read, create }: Resource, post: Step, id: number): Step {
  const flow = (leaf: Step['path'][number]) =>
    leaf instanceof Flow && leaf.step === lastOf(create).id
      ? new Flow(post.id, leaf.path, leaf.prefix)
      : leaf;
  return { ...read, id, path: read.path.map(flow) };
}

/** Finds the created item in the reply to its read. */
export function itemIn(
  { at, id, isList }: Resource,
  made: Answer | undefined,
  read: Answer | undefined,
): Json | undefined {
  const value = read && read.status < 300 ? valueAt(read.json, at) : undefined;
  if (!isList) return value;
  return Array.isArray(value)
    ? value.find((item) => valueAt(item, id.slice(-1)) === valueAt(made?.json, id))
    : undefined;
}

/** Returns the code for what `itemIn` does. That code gives undefined if the item is not there. */
export function itemCode(
  writer: SuspectWriter,
  { at, id, isList }: Resource,
  post: Step,
  read: Step,
): string {
  const value = `(await bodyOf(${writer.call(writer.step(read))}))${memberAccess(at, '?')}`;
  return isList
    ? `${value}?.find((item) => item${memberAccess(id.slice(-1))} === ${writer.value(new Flow(post.id, id))})`
    : value;
}

/** The paths of the objects and lists near the top of a reply. */
export function containersIn(json: Json | undefined, path: Path = []): [Path, Json][] {
  if (!json || typeof json !== 'object') return [];
  const inner = Array.isArray(json) || path.length > 1 ? [] : Object.keys(json);
  return [[path, json], ...inner.flatMap((key) => containersIn(valueAt(json, [key]), [...path, key]))];
}

export async function findResources(send: Send, { examples }: AppKnowledge): Promise<Resource[]> {
  const others = [...examples.values()].flatMap((all) => all.slice(0, 2));
  const resources: Resource[] = [];
  for (const [route, all] of examples) {
    if (!route.startsWith('POST ') || resources.length >= MAX_RESOURCES) continue;
    const [create = []] = all.toSorted((a, b) => inputsOf(lastOf(b)).length - inputsOf(lastOf(a)).length);
    const resource = isRecord(lastOf(create).body) && (await detectResource(send, create, others));
    if (resource) resources.push(resource);
  }
  return resources;
}

async function detectResource(send: Send, create: Script, others: Script[]): Promise<Resource | undefined> {
  const post = lastOf(create);
  const [first, second] = [(await send(create))[create.length - 1], (await send(create))[create.length - 1]];
  // A value that is the same both times identifies something else, such as the item's owner.
  const leaves = leavesOf(first?.json).filter(
    ([at, leaf]) => at.length < 3 && leaf !== valueAt(second?.json, at),
  );
  const [[id] = []] = ID_NAMES.flatMap((pattern) => leaves.filter(([at]) => pattern.test(nameAt(at))));
  // 202 means that the item need not exist yet.
  if (!id || (first?.status ?? 400) >= 300 || first?.status === 202) return undefined;

  const near = others
    .map((other) => pointedAt(create, other))
    .flatMap((steps) => (steps.length === 1 ? steps : []));
  const targetsItem = ({ path }: Step) =>
    path.slice(-1).some((leaf) => leaf instanceof Flow && leaf.step === post.id);
  const list: Step = { ...post, id: nextId(create), method: 'GET', query: {}, body: undefined };
  const reads = [
    ...near.filter((step) => step.method === 'GET' && targetsItem(step)),
    { ...list, path: [...post.path, new Flow(post.id, id)] },
    list,
    ...near.filter((step) => routeOf(step) === routeOf(list)),
  ];
  const updates = near.filter(
    (step) => /^(PATCH|PUT)$/.test(step.method) && targetsItem(step) && isRecord(step.body),
  );
  const sent = Object.keys(post.body as object);
  for (const read of reads) {
    const [made, got] = (await send([...create, read])).slice(create.length - 1);
    for (const [at, value] of containersIn(got?.json)) {
      const resource = {
        name: routeOf(post).slice('POST '.length),
        create,
        id,
        read,
        at,
        isList: !targetsItem(read),
        updates,
        allowsDuplicates: false,
      };
      const item = Array.isArray(value) === resource.isList ? itemIn(resource, made, got) : undefined;
      if (isRecord(item) && sent.some((name) => name in item))
        return { ...resource, allowsDuplicates: await allowsDuplicates(send, resource) };
    }
  }
  return undefined;
}

async function allowsDuplicates(send: Send, resource: Resource): Promise<boolean> {
  const two = withAgain(resource.create, lastOf(resource.create));
  const reads = two.slice(-2).map((post, at) => readOf(resource, post, nextId(two) + at));
  const [first, second, ...got] = (await send([...two, ...reads])).slice(two.length - 2);
  const areThere = [first, second].every((made, at) => isRecord(itemIn(resource, made, got[at])));
  return areThere && valueAt(first?.json, resource.id) !== valueAt(second?.json, resource.id);
}
