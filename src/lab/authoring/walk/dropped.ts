import type { Drop } from '../../../contract/funnel.ts';
import { CopyFailure } from '../../engine/index.ts';

/** On `right` code, the app has a race of its own. On `buggy` code alone, the race may be the bug's. */
export type UnsteadyOn = 'right' | 'buggy';

/** Thrown when a bug cannot become a case. The walk records `code`, and continues with other bugs. */
export class Dropped extends Error {
  constructor(
    readonly code: Drop,
    detail = '',
    /** Set if all that failed was a read after a write, which a wait may steady. */
    readonly unsteadyOn?: UnsteadyOn,
  ) {
    super(detail);
  }
}

/** A bug may keep the app from building or starting. Screening misses that where it turns the type checker off. */
export function dropIfCopyFailed(error: unknown): never {
  throw error instanceof CopyFailure ? new Dropped('refused', `${error.code}: ${error.message}`) : error;
}
