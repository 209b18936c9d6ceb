import type { AssistantMessage, Usage } from '../../../contract/model.ts';
import { usdText } from '../../../contract/money.ts';
import type { RunningJob } from '../../core/index.ts';
import type { Account } from '../ledger/caps.ts';
import { makePaidCall, type PaidAttempt, type PaidAttemptEnd } from '../ledger/paid-call.ts';
import { billForUsage, inputBound, largestInput, worstCaseMicros, type Bill } from './cost.ts';
import { ContextOverflow, faultToError, providerFault, type Fault } from './faults.ts';
import { keyFor } from './keys.ts';
import type { Model } from './model.ts';
import { readReply } from './reply.ts';
import { requestBody, type ChatRequest } from './request.ts';
import { send, type ProviderExchange } from './transport.ts';

export interface ChatReply {
  message: AssistantMessage;
  /** Undefined if the provider reported no plausible usage. The ledger entry is then uncertain. */
  usage?: Usage;
  /** The entry's cost, or its reservation if it is uncertain. Failed attempts have entries of their own. */
  micros: number;
  /** Whether the output limit truncated the reply. */
  cutOff: boolean;
  entry: number;
}

type ModelAnswer = Pick<ChatReply, 'message' | 'cutOff'> & { bill: Bill | undefined };

const MAX_ATTEMPTS = 4;
/** More attempts are allowed for a rate limit, which costs nothing and may last for a minute. */
const MAX_RATE_LIMITED_ATTEMPTS = 7;
const MAX_PAUSE_MS = 300_000;

/** Returns the most that one attempt at this request can cost, which is the amount that it reserves. */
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
  const key = keyFor(model);
  const charge = {
    model: model.name,
    micros: worstCaseMicros(model, inputBound(body)),
    dayCap: model.dayCap,
  };
  const { answer, reservation } = await makePaidCall<ModelAnswer, Fault>(job.store, {
    account,
    charge,
    signal,
    send: async () => readExchange(model, key, await send(model, key, body, signal), charge.micros, signal),
    retryDelay: (last, all) => (retry ? retryDelay(last, all, model) : undefined),
    toError: (last, attempts) => faultToError(last, model, attempts),
    onAttempt: () => reportAttempt(job),
  });
  const { message, cutOff, bill } = answer;
  if (!bill && charge.micros)
    job.warn(
      `The provider of ${model.name} did not say what a call used, so each such call counts at its worst case.`,
    );
  return { message, cutOff, ...reservation, ...bill };
}

/** Tells the job's clock and journal of one attempt. */
function reportAttempt(job: RunningJob): (end: PaidAttemptEnd<Fault>) => void {
  const onEnd = job.onCall?.();
  return (end) => {
    if (typeof end === 'string') return onEnd?.(end);
    const { fault, pauseMs } = end;
    // A prompt that is too long is the caller's mistake, not the provider's.
    onEnd?.(
      fault.kind === 'context'
        ? 'dropped'
        : { fault: `${fault.description}.`, isCharged: !fault.isFree, pauseMs: pauseMs ?? 0 },
    );
    if (pauseMs !== undefined)
      job.note(`${fault.description}. Trying again in ${(pauseMs / 1000).toFixed(1)} s.`);
  };
}

/** Returns the milliseconds to wait before the next attempt, or undefined to give up. */
function retryDelay(last: Fault, all: Fault[], { backOffMs }: Model): number | undefined {
  const isExhausted =
    all.length >= MAX_RATE_LIMITED_ATTEMPTS ||
    all.filter(({ kind }) => kind !== 'rate').length >= MAX_ATTEMPTS;
  if (!last.isTemporary || isExhausted) return undefined;
  const backOff = backOffMs * 2 ** (all.length - 1);
  // The jitter keeps lanes that failed together from retrying together.
  const pause = last.retryAfterMs ?? backOff * (1 + Math.random() / 4);
  return pause > MAX_PAUSE_MS ? undefined : Math.max(pause, backOff / 4);
}

/** Works out what one request gave, and what the ledger must record for it. */
function readExchange(
  model: Model,
  key: string | undefined,
  exchange: ProviderExchange,
  reservedMicros: number,
  signal: AbortSignal,
): PaidAttempt<ModelAnswer, Fault> {
  const { answer, connected } = exchange;
  if (!answer && signal.aborted) {
    const billing = connected
      ? { uncertain: 'The call was cancelled after it was sent.' }
      : { micros: 0, note: 'The call was cancelled before it was sent.' };
    return { fault: providerFault(model, key, exchange), billing };
  }

  const reply = answer && readReply(answer.text, key);
  const isOk = answer !== undefined && answer.status < 300;
  const message = isOk ? reply?.message : undefined;
  const wroteAnything = Boolean(message?.content || message?.reasoning || message?.toolCalls.length);
  const bill = isOk ? billForUsage(model, reply?.usage, wroteAnything) : undefined;
  if (!message) {
    const fault = providerFault(model, key, exchange, reply);
    const note = `${fault.description}.`;
    return { fault, billing: bill || fault.isFree ? { micros: 0, ...bill, note } : { uncertain: note } };
  }
  const uncertain = `The reply had no usable \`usage\`; it cost ${usdText(reservedMicros)} at most.`;
  return { answer: { message, cutOff: reply?.cutOff ?? false, bill }, billing: bill ?? { uncertain } };
}
