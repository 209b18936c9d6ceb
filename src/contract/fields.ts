import { z } from 'zod';

/** Text that must say something. YAML reads `404` and `true` as other types; people mean them as text. */
export const text = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().trim().min(1),
);

/** A list, or its only item standing alone. */
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess(
    (value): unknown => (value === undefined || Array.isArray(value) ? value : [value]),
    z.array(item).min(1),
  );

export const Sha256Hex = z.string().regex(/^[0-9a-f]{64}$/);
