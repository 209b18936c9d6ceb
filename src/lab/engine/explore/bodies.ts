// Finds a body that a route accepts: from recordings, from the route's schema, and then from the app's refusals of
// those.
import {
  amended,
  Flow,
  leavesOf,
  mapLeaves,
  partOf,
  routeFor,
  sampleOf,
  type Answer,
  type NamedRequest,
  type Recording,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';
import type { Send } from './replayer.ts';

const MAX_RECORDED_BODIES = 2;
const MAX_AMENDMENTS = 8;

export interface Sent {
  script: Script;
  answers: Answer[];
  /** The answer to the last step. */
  answer: Answer;
}

export const succeeded = ({ answer }: Sent): boolean => answer.status > 0 && answer.status < 400;

/** 500 counts, since many apps crash on a body that lacks a field. */
const isBodyRefused = ({ status }: Answer) => [400, 409, 415, 422, 500].includes(status);

export async function sendOne(send: Send, script: Script): Promise<Sent> {
  const answers = await send(script);
  return { script, answers, answer: answers[script.length - 1] ?? { status: 0, text: '', headers: {} } };
}

/**
 * Returns the bodies to try, the likeliest first. A recording's body is used even if the recording cannot be
 * replayed.
 */
export function bodiesFor(route: NamedRequest, routes: NamedRequest[], recordings: Recording[]): Value[] {
  const recorded = recordings
    .filter(({ script, statuses }) => (statuses.at(-1) ?? 400) < 400 && script.at(-1)?.body !== undefined)
    .map(({ script }) => script.at(-1) as Step)
    .filter((step) => routeFor(routes, step) === route)
    .map(({ body = {} }) => mapLeaves(body, (leaf) => (leaf instanceof Flow ? 1 : leaf)))
    .sort((a, b) => leavesOf(b).length - leavesOf(a).length)
    .slice(0, MAX_RECORDED_BODIES);
  const { inputs } = route;
  const sampled = inputs ? [true, false].map((isFull) => sampleOf(inputs, partOf, isFull)) : [];
  return [...new Map([...recorded, ...sampled, {}].map((body) => [JSON.stringify(body), body])).values()];
}

/** Sends each body, and amends it as the app asks, until the app no longer objects to the body. */
export async function sendUntilAccepted(
  send: Send,
  bodies: Value[],
  scriptFor: (body: Value) => Script,
): Promise<Sent> {
  let first: Sent | undefined;
  const tried = new Set<string>();
  for (const given of bodies) {
    let body: Value | undefined = given;
    for (let count = 0; body !== undefined && count <= MAX_AMENDMENTS; count++) {
      if (tried.size === tried.add(JSON.stringify(body)).size) break;
      const sent = await sendOne(send, scriptFor(body));
      if (!isBodyRefused(sent.answer)) return sent;
      if (given === bodies[0]) first = sent;
      body = amended(body, sent.answer);
    }
  }
  return first ?? sendOne(send, scriptFor({}));
}
