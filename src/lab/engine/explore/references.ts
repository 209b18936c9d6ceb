// Finds what a parameter or a field refers to, among the items that earlier requests created or listed.
import {
  Flow,
  isIdOf,
  isParameter,
  leavesOf,
  nameAt,
  nounsOf,
  stem,
  type Answer,
  type Json,
  type Leaf,
  type NamedRequest,
  type Path,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { Session } from './login/session.ts';

const MAX_PATHS = 4;
const PERSON = /user|author|owner|member|assignee|account|profile/i;

/** A request that got through to a route. */
export interface Visit {
  route: NamedRequest;
  script: Script;
  answers: Answer[];
  user: Session | undefined;
  /** No recording had already reached the route in this way. */
  isNew: boolean;
}

/** The JSON of the reply to the visit's own request, which is its script's last. */
export const visitReply = ({ script, answers }: Visit): Json | undefined => answers[script.length - 1]?.json;

/** A value, and the steps that give it. */
export interface Reference {
  before: Script;
  flow: Flow;
}

/** Appends one script to another, without repeating the steps that they share. */
export const joinScripts = (first: Script, second: Script): Script => [
  ...first,
  ...second.filter(({ id }) => !first.some((step) => step.id === id)),
];

const letters = (text: string) => text.replace(/[^a-z\d]/gi, '').toLowerCase();

/**
 * The path in a reply of the value with this name, or else of the id of the reply's subject. The shallowest match
 * wins.
 */
function pathOfValue(reply: Json | undefined, name: string, noun: string, orId = true): Path | undefined {
  const paths = leavesOf(reply)
    .slice(0, 300)
    .flatMap(([path, leaf]) => (typeof leaf === 'string' || typeof leaf === 'number' ? [path] : []))
    .sort((a, b) => a.length - b.length);
  const isNamed = (path: Path) =>
    [1, 2].some((count) => letters(path.slice(-count).join('')) === letters(name));
  return paths.find(isNamed) ?? (orId ? paths.find((path) => isIdOf(noun, nameAt(path))) : undefined);
}

function inVisit(visit: Visit, name: string): Reference | undefined {
  const { script, route } = visit;
  const path = pathOfValue(visitReply(visit), name, nounOf(route.step));
  return path && { before: script, flow: new Flow((script.at(-1) as Step).id, path) };
}

function inSession({ steps, replies }: Session, name: string, orId: boolean): Reference | undefined {
  for (const { id } of steps) {
    const path = pathOfValue(replies.get(id), name, 'user', orId);
    if (path) return { before: steps, flow: new Flow(id, path) };
  }
  return undefined;
}

const nounOf = (step: Step) =>
  nounsOf({ ...step, path: step.path.filter((each) => !isParameter(each)) }).at(-1) ?? '';

/** Finds the value for a field such as `projectId`, `author_id` or `refreshToken`. */
export function referenceFor(
  name: string,
  visits: Visit[],
  user: Session | undefined,
): Reference | undefined {
  if (/.token$/i.test(name)) return user && inSession(user, name, false);
  if (!/_id$|[a-z]Id$/.test(name)) return undefined;
  const own = user && PERSON.test(name) ? inSession(user, name, true) : undefined;
  const creator = visits.find(({ route: { step } }) => step.method === 'POST' && nounOf(step) === stem(name));
  return own ?? (creator && inVisit(creator, name));
}

/**
 * Returns ways to fill a route's parameters, the likeliest first: with an item that the API created, with a user, or
 * with an item that it lists.
 */
export function pathsFor(
  { path }: Step,
  visits: Visit[],
  sessions: Session[],
  user: Session | undefined,
): { before: Script; path: Leaf[] }[] {
  const at = path.findLastIndex(isParameter);
  if (at < 0) return [{ before: [], path }];
  const name = (path[at] as string).replace(/\W/g, '');
  const shapeOf = (segments: Leaf[]) =>
    JSON.stringify(segments.map((each) => (isParameter(each) ? 0 : each)));
  const fromParent = (method: string) =>
    visits
      .filter(
        ({ route: { step } }) => step.method === method && shapeOf(step.path) === shapeOf(path.slice(0, at)),
      )
      .flatMap((visit) => {
        const reference = inVisit(visit, name);
        const parent = (visit.script.at(-1) as Step).path;
        return reference
          ? { before: reference.before, path: [...parent, reference.flow, ...path.slice(at + 1)] }
          : [];
      });

  const isPerson = PERSON.test(name) || (at > 0 && PERSON.test(path[at - 1] as string));
  // An action below a user's path, such as following, is aimed at another user. Any other request is about the user's
  // own account.
  const people = user && isPerson ? [user, ...sessions.filter((each) => each !== user).slice(0, 1)] : [];
  const references = [
    ...(at < path.length - 1 ? people.toReversed() : people).flatMap(
      (each) => inSession(each, name, true) ?? [],
    ),
    ...[referenceFor(name, visits, user) ?? []].flat(),
  ];
  const outer = pathsFor({ path: path.slice(0, at) } as Step, visits, sessions, user).slice(0, 1);
  const others = outer.flatMap((parent) =>
    references.map(({ before, flow }) => ({
      before: joinScripts(parent.before, before),
      path: [...parent.path, flow, ...path.slice(at + 1)],
    })),
  );
  const guesses = outer.map((parent) => ({ ...parent, path: [...parent.path, '1', ...path.slice(at + 1)] }));
  const made = fromParent('POST');
  return [
    ...(isPerson ? [...others, ...made] : [...made, ...others]),
    ...fromParent('GET'),
    ...guesses,
  ].slice(0, MAX_PATHS);
}
