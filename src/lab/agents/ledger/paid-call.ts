// The one way to call a service that charges: reserve, send, settle, and retry after a temporary fault.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../../core/index.ts';
import { CapReached, type Account, type Charge } from './caps.ts';
import { leaveUncertain, reserve, settleCall, type Reservation, type Settlement } from './ledger.ts';

/** What one request led to. `uncertain` says why its cost is unknown. */
export type PaidAttempt<Answer, Fault> = { billing: Settlement | { uncertain: string } } & (
  { answer: Answer } | { fault: Fault }
);

/** `dropped` means that the lab ended the attempt, at a cap or a stop. With no `pauseMs`, there is no retry. */
export type PaidAttemptEnd<Fault> = 'answered' | 'dropped' | { fault: Fault; pauseMs: number | undefined };

export interface PaidCall<Answer, Fault> {
  account: Account;
  /** Reserved again for each attempt. */
  charge: Charge;
  signal: AbortSignal;
  /** Makes exactly one request. It must return a failure as a `fault`, so that the reservation is settled. */
  send: () => Promise<PaidAttempt<Answer, Fault>>;
  /** Returns the milliseconds to wait before the next attempt, or undefined to give up. `all` includes `last`. */
  retryDelay: (last: Fault, all: Fault[]) => number | undefined;
  toError: (last: Fault, attempts: number) => Error;
  /** Called before each attempt. The function that it returns is called when that attempt ends. */
  onAttempt?: () => (end: PaidAttemptEnd<Fault>) => void;
}

/**
 * Makes the call, with one ledger entry for each attempt. Throws `CapReached`, `Overrun`, the signal's reason, or the
 * error for the last fault.
 */
export async function makePaidCall<Answer, Fault>(
  store: Store,
  call: PaidCall<Answer, Fault>,
): Promise<{ answer: Answer; reservation: Reservation }> {
  const { signal } = call;
  const faults: Fault[] = [];
  for (;;) {
    const onEnd = call.onAttempt?.();
    const { attempt, reservation } = await attemptOnce(store, call).catch((error: unknown) => {
      onEnd?.('dropped');
      // The first attempt fitted under the cap, so the failed attempts are what used it up.
      const last = faults.at(-1);
      if (last && error instanceof CapReached) error.cause = call.toError(last, faults.length);
      throw error;
    });
    if ('answer' in attempt) {
      onEnd?.('answered');
      return { answer: attempt.answer, reservation };
    }
    const { fault } = attempt;
    faults.push(fault);
    const pauseMs = call.retryDelay(fault, faults);
    onEnd?.({ fault, pauseMs });
    if (pauseMs === undefined) throw call.toError(fault, faults.length);
    await sleep(pauseMs, undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}

async function attemptOnce<Answer, Fault>(
  store: Store,
  { account, charge, signal, send }: PaidCall<Answer, Fault>,
): Promise<{ attempt: PaidAttempt<Answer, Fault>; reservation: Reservation }> {
  const reservation = await reserve(store, account, charge, signal);
  const attempt = await send();
  const { billing } = attempt;
  if ('uncertain' in billing) await leaveUncertain(store, reservation, billing.uncertain);
  else await settleCall(store, reservation, billing);
  // An answer is paid for, so it is returned even after a stop.
  if ('fault' in attempt) signal.throwIfAborted();
  return { attempt, reservation };
}
