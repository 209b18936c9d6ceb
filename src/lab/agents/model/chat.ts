import { setTimeout as sleep } from 'node:timers/promises';
import type { AssistantMessage, Usage } from '../../../contract/model.ts';
import { usdText } from '../../../contract/money.ts';
import type { RunningJob } from '../../core/index.ts';
import { CapReached, type Account } from '../ledger/caps.ts';
import { leaveUncertain, reserve, settleCall } from '../ledger/ledger.ts';
import { billOf, inputBound, largestInput, worstCaseMicros } from './cost.ts';
import { ContextOverflow, errorFor, providerFault, type Fault } from './faults.ts';
import { keyFor } from './keys.ts';
import type { Model } from './model.ts';
import { readReply } from './reply.ts';
import { requestBody, type Body, type ChatRequest } from './request.ts';
import { send } from './transport.ts';

export interface ChatReply {
  message: AssistantMessage;
  /** Missing if the provider gave none that could be true. The entry is then uncertain. */
  usage?: Usage;
  /** What the entry counts for: its cost, or its reservation if uncertain. Failed attempts have their own. */
  micros: number;
  /** The output limit ended the reply. */
  cutOff: boolean;
  entry: number;
}

const ATTEMPTS = 4;
/** A rate limit costs nothing, and may last for a minute. */
const RATE_ATTEMPTS = 7;
const LONGEST_PAUSE_MS = 300_000;

/** The most that one attempt at this request can cost, which is what it reserves. */
export const reservationFor = (model: Model, request: ChatRequest): number =>
  worstCaseMicros(model, inputBound(requestBody(model, request)));

/**
 * Asks the model, with one ledger entry for each attempt. Throws `CapReached`, `Overrun`, `ContextOverflow`,
 * `ProviderFault` or the signal's reason.
 */
export async function chat(
  job: RunningJob,
  model: Model,
  account: Account,
  request: ChatRequest,
  signal: AbortSignal,
  { retry = true } = {},
): Promise<ChatReply> {
  const body = requestBody(model, request);
  if (inputBound(body) > largestInput(model)) {
    throw new ContextOverflow(
      `The prompt is too long for the ${model.contextTokens} \`context_tokens\` of ${model.name}.`,
    );
  }
  const faults: Fault[] = [];
  for (;;) {
    const ended = job.onCall?.();
    const result = await attempt(job, model, account, body, signal).catch((error: unknown) => {
      ended?.('dropped');
      // The call had room at first, so it is the failed attempts that have used it up.
      const last = faults.at(-1);
      if (last && error instanceof CapReached) error.cause = errorFor(last, model, faults.length);
      throw error;
    });
    if ('message' in result) {
      ended?.('answered');
      return result;
    }
    faults.push(result);
    const pause = retry ? pauseAfter(result, faults, model) : undefined;
    // A prompt that is too long is the caller's own.
    ended?.(
      result.kind === 'context'
        ? 'dropped'
        : { fault: `${result.what}.`, isCharged: !result.free, pauseMs: pause ?? 0 },
    );
    if (pause === undefined) throw errorFor(result, model, faults.length);
    job.note(`${result.what}. Trying again in ${(pause / 1000).toFixed(1)} s.`);
    await sleep(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}

/** How long to wait before the next attempt. Nothing, if there is to be none. */
function pauseAfter(last: Fault, all: Fault[], { backOffMs }: Model): number | undefined {
  const spent = all.length >= RATE_ATTEMPTS || all.filter(({ kind }) => kind !== 'rate').length >= ATTEMPTS;
  if (!last.passing || spent) return undefined;
  const backOff = backOffMs * 2 ** (all.length - 1);
  // The jitter keeps lanes that failed together from coming back together.
  const pause = last.retryAfterMs ?? backOff * (1 + Math.random() / 4);
  return pause > LONGEST_PAUSE_MS ? undefined : Math.max(pause, backOff / 4);
}

async function attempt(
  job: RunningJob,
  model: Model,
  account: Account,
  body: Body,
  signal: AbortSignal,
): Promise<ChatReply | Fault> {
  const { store } = job;
  const key = keyFor(model);
  const charge = {
    model: model.name,
    micros: worstCaseMicros(model, inputBound(body)),
    dayCap: model.dayCap,
  };
  const reservation = await reserve(store, account, charge, signal);
  const exchange = await send(model, key, body, signal);

  const { answer, connected } = exchange;
  if (!answer && signal.aborted) {
    if (connected) await leaveUncertain(store, reservation, 'The call was cancelled after it was sent.');
    else
      await settleCall(store, reservation, { micros: 0, note: 'The call was cancelled before it was sent.' });
    throw signal.reason;
  }

  const reply = answer && readReply(answer.text, key);
  const isOk = answer !== undefined && answer.status < 300;
  const message = isOk ? reply?.message : undefined;
  const wroteAnything = Boolean(message?.content || message?.reasoning || message?.toolCalls.length);
  const bill = isOk ? billOf(model, reply?.usage, wroteAnything) : undefined;
  if (!message) {
    const fault = providerFault(model, key, exchange, reply);
    const note = `${fault.what}.`;
    if (bill || fault.free) await settleCall(store, reservation, { micros: 0, ...bill, note });
    else await leaveUncertain(store, reservation, note);
    signal.throwIfAborted();
    return fault;
  }

  if (bill) await settleCall(store, reservation, bill);
  else {
    await leaveUncertain(
      store,
      reservation,
      `The reply had no usable \`usage\`; it cost ${usdText(charge.micros)} at most.`,
    );
    if (charge.micros)
      job.warn(
        `The provider of ${model.name} did not say what a call used, so each such call counts at its worst case.`,
      );
  }
  return { message, cutOff: reply?.cutOff ?? false, ...reservation, ...bill };
}
