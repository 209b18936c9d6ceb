import { createBirpc } from 'birpc';
import { z } from 'zod';
import { CallArguments, type LabCalls } from '../../../contract/calls.ts';
import { expandHome, InputError, messageOf } from '../../core/index.ts';

/** A two-way channel for text messages: the child's IPC channel, or a WebSocket. */
export interface CallChannel {
  send(message: string): void;
  listen(onMessage: (message: string) => void): void;
}

/** A birpc request. The lab makes no calls of its own, so it accepts no replies. */
const Request = z.object({ t: z.literal('q'), i: z.string(), m: z.string(), a: z.unknown() });

const isCall = (name: string): name is keyof typeof CallArguments => Object.hasOwn(CallArguments, name);

/** Fields whose values are not paths, even if they start with `~`. */
const NON_PATH_FIELDS = new Set(['given', 'note', 'only', 'report', 'seed', 'title', 'behavior', 'topic']);

/** Reads `~` as the home folder, wherever a path may be typed. */
function expandHomePaths(value: unknown): unknown {
  if (typeof value === 'string') return expandHome(value);
  if (Array.isArray(value)) return value.map(expandHomePaths);
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      NON_PATH_FIELDS.has(key) ? each : expandHomePaths(each),
    ]),
  );
}

function dispatchCall(calls: LabCalls, name: string, given: unknown[]): Promise<unknown> {
  if (!isCall(name)) throw new InputError(`The lab has no call named "${name}".`);
  const parsed = CallArguments[name].safeParse(given);
  if (!parsed.success) throw new InputError(`Bad arguments for ${name}:\n${z.prettifyError(parsed.error)}`);
  const args = name === 'writeText' ? parsed.data : parsed.data.map(expandHomePaths);
  return (calls[name] as (...args: unknown[]) => Promise<unknown>)(...args);
}

/** Serves the calls that arrive on a channel. Every call from a screen enters the lab here. */
export function answerCalls(calls: LabCalls, channel: CallChannel): void {
  createBirpc(
    {},
    {
      post: (message: string) => channel.send(message),
      on: (onMessage) => channel.listen(onMessage),
      resolver:
        (name) =>
        (...given: unknown[]) =>
          dispatchCall(calls, name, given),
      deserialize: (message: string) => Request.parse(JSON.parse(message)),
      // An error is sent as its message, without the stack.
      serialize: (reply: { e?: unknown }) =>
        JSON.stringify('e' in reply ? { ...reply, e: { message: messageOf(reply.e) } } : reply),
      // A message that is not a valid request has no id to reply to, and is dropped.
      onGeneralError: () => true,
    },
  );
}
