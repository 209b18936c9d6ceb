import { z } from 'zod';

/** Non-empty text. YAML parses `404` and `true` as other types, but people mean them as text. */
export const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().trim().min(1),
);

/** A non-empty list. A single item may be written without the list. */
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess(
    (value): unknown => (value === undefined || Array.isArray(value) ? value : [value]),
    z.array(item).min(1),
  );

export const Sha256Hex = z.string().regex(/^[0-9a-f]{64}$/);
