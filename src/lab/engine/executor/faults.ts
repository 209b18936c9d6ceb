// The lab's errors as data that can cross the seam, and back.
import { ContainerLost, InputError, MachineError, MachineFailure } from '../../core/index.ts';
import type { ExecutorFault } from './protocol.ts';

/** Returns undefined for any other error: a stopped job, or a defect of the lab's. */
export async function faultFromError(error: unknown): Promise<ExecutorFault | undefined> {
  if (error instanceof ContainerLost)
    return { kind: 'container_lost', message: error.message, fromWithin: await error.isFromWithin() };
  if (error instanceof MachineFailure) return { kind: 'machine_failure', message: error.message };
  if (error instanceof MachineError) return { kind: 'machine_error', message: error.message };
  if (error instanceof InputError) return { kind: 'input_error', message: error.message };
  return undefined;
}

export function errorFromFault(fault: ExecutorFault): Error {
  switch (fault.kind) {
    case 'container_lost':
      return new ContainerLost(fault.message, () => Promise.resolve(fault.fromWithin));
    case 'machine_failure':
      return new MachineFailure(fault.message);
    case 'machine_error':
      return new MachineError(fault.message);
    case 'input_error':
      return new InputError(fault.message);
  }
}

/** Whether the code in a copy can bring this fault about, by wrecking its own sandbox. */
export const canAppCause = (fault: ExecutorFault): boolean =>
  fault.kind === 'machine_error' || (fault.kind === 'container_lost' && fault.fromWithin);
