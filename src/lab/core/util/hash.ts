import { createHash } from 'node:crypto';

export const sha256 = (data: Uint8Array | string): string => createHash('sha256').update(data).digest('hex');

/** A key for plain data. */
export const keyOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts));
