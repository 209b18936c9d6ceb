import type { Drop } from '../../../contract/funnel.ts';
import { CopyFailure } from '../../engine/index.ts';

/** Thrown when a bug cannot become a case. The walk records `code`, and continues with other bugs. */
export class Dropped extends Error {
  constructor(
    readonly code: Drop,
    detail = '',
    /** Only controls that read their own writes failed, which means that the app's answers are not repeatable. */
    readonly isReadBackFlaky = false,
  ) {
    super(detail);
  }
}

/** A bug may keep the app from building or starting. Screening misses that where it turns the type checker off. */
export function dropIfCopyFailed(error: unknown): never {
  throw error instanceof CopyFailure ? new Dropped('refused', `${error.code}: ${error.message}`) : error;
}
