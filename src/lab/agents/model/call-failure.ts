// Names the errors with which a paid call ends. Every workflow reports them through this file.
import type { Ending } from '../../../contract/race.ts';
import { MachineError } from '../../core/index.ts';
import { CapReached, Overrun, type Cap } from '../ledger/caps.ts';
import { ContextOverflow, ProviderFault, type FaultKind } from './faults.ts';

export interface CallFailure {
  /** The reason that a connection test reports. */
  code: FaultKind | 'context' | 'cap' | 'overrun';
  /** The ending of a lane that made the call. */
  ending: Ending;
  message: string;
  /** The cap that had no room for the call, if any. */
  cap?: Cap;
}

/** A workflow's own message for a cap, where its users know that cap by another name. */
export type CapMessages = Partial<Record<Cap, (error: CapReached) => string>>;

/** Returns undefined for an error that does not come from a budget or a provider. */
export function describeCallFailure(error: unknown, capMessages: CapMessages = {}): CallFailure | undefined {
  if (error instanceof CapReached) {
    const { cap, cause } = error;
    const message = capMessages[cap]?.(error) ?? error.message;
    // If the provider's failed attempts used up the cap, the provider is to blame, and not the model.
    return cause instanceof ProviderFault
      ? { code: 'cap', cap, ending: 'provider_fault', message: `${cause.message} ${message}` }
      : { code: 'cap', cap, ending: 'spend_cap', message };
  }
  if (error instanceof Overrun) return { code: 'overrun', ending: 'overrun', message: error.message };
  if (error instanceof ContextOverflow)
    return { code: 'context', ending: 'provider_fault', message: error.message };
  if (error instanceof ProviderFault)
    return { code: error.kind, ending: 'provider_fault', message: error.message };
  return undefined;
}

/** For a job without lanes, which a failed call ends: rethrows the failure as an error that users are shown. */
export function failJobOnCallFailure(error: unknown): never {
  const failure = describeCallFailure(error, { job: ({ message }) => `${message} Raise the budget.` });
  throw failure && !(error instanceof MachineError) ? new MachineError(failure.message) : error;
}
