import { createHash } from 'node:crypto';

export const sha256 = (data: Uint8Array | string): string => createHash('sha256').update(data).digest('hex');

/** A hash of JSON data, for use as a cache key or an id. */
export const keyOf = (...parts: unknown[]): string => sha256(JSON.stringify(parts));
