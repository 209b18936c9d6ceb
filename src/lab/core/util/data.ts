// Bounds on the shape of untrusted data. A few megabytes of brackets would otherwise fill the heap or the stack.
import type { z } from 'zod';
import { InputError } from './errors.ts';
import { quoted, someOf } from './text.ts';

export const MAX_YAML_BYTES = 2 ** 20;
export const MAX_DATA_DEPTH = 100;
const MAX_VALUES = 1_000_000;
const MAX_BRACKETS = 4_000_000;

/** Whether the data is small and shallow enough to recurse through. A shared value counts once for each place. */
export function isWalkable(data: unknown): boolean {
  let values = 0;
  const fits = (value: unknown, depth: number): boolean =>
    ++values <= MAX_VALUES &&
    depth <= MAX_DATA_DEPTH &&
    (typeof value !== 'object' || Object.values(value ?? {}).every((each) => fits(each, depth + 1)));
  return fits(data, 0);
}

export function countOf(bytes: Buffer, character: string): number {
  const code = character.charCodeAt(0);
  let count = 0;
  for (let at = bytes.indexOf(code); at >= 0 && at < bytes.length; at++) if (bytes[at] === code) count++;
  return count;
}

export function parseJson(bytes: Buffer, label: string): unknown {
  if (countOf(bytes, '[') + countOf(bytes, '{') > MAX_BRACKETS)
    throw new InputError(`${label} holds over ${MAX_BRACKETS} lists and objects.`);
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new InputError(`${label} is not JSON.`);
  }
}

/** Stops at the first fault. Otherwise zod would describe each of a million wrong items. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

export function validated<T>(data: unknown, label: string, schema: z.ZodType<T>): T {
  const result = schema.safeParse(data, FIRST_FAULT);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${quoted(path.join('.'))} (${message})`);
  throw new InputError(`${label} is malformed at ${someOf(faults)}.`);
}
