// Lenient schemas for other tools' YAML files: what has an unexpected shape counts as absent.
import { parse } from 'yaml';
import { z } from 'zod';
import type { Tree } from '../../../core/index.ts';
import { fileText } from '../files.ts';
import type { Variables } from './types.ts';

export const lenientText = z.string().catch('');

/** A list, or its only item. */
export const lenientList = <T>(item: z.ZodType<T>) =>
  z
    .unknown()
    .optional()
    .transform((value) => [value].flat().flatMap((each) => item.safeParse(each).data ?? []));

export const valuesOf = <T>(item: z.ZodType<T>) =>
  z
    .record(z.string(), z.unknown())
    .catch({})
    .transform((record) => lenientList(item).parse(Object.values(record)));

export const texts = lenientList(z.string());

/** A map, or a list of `NAME=value`. */
export const variables = z
  .union([
    z.record(z.string(), lenientText),
    texts.transform((items) =>
      Object.fromEntries(
        items.map((item): [string, string] => [item.split('=')[0] ?? '', item.replace(/^[^=]*=?/, '')]),
      ),
    ),
  ])
  .transform((all: Variables) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => /^[A-Za-z_]\w*$/.test(name))),
  );

/** Every scalar is read as text, so that Python 3.10 does not become 3.1. */
export function readYaml<T>(tree: Tree, path: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(parse(fileText(tree, path), { schema: 'failsafe', merge: true, logLevel: 'error' }));
  } catch {
    return undefined;
  }
}
