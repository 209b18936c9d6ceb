// An index of what each case.yaml says of itself, so that thousands can be listed without parsing them.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { text } from '../../../contract/fields.ts';
import { LIMITS, parseYaml, type Query } from '../../core/index.ts';
import { CASE_FILE } from './case.ts';

const Heading = z.object({ title: text.catch(''), host: text.catch(''), kind: text.nullable().catch(null) });
export type Heading = z.infer<typeof Heading> & { dir: string; stamp: string };

export const stampOf = (dir: string): string =>
  String(statSync(join(dir, CASE_FILE), { throwIfNoEntry: false })?.ctimeMs);

/** The rest of the file may still be a draft. */
export function headingOf(dir: string): Heading {
  const [file, stamp] = [join(dir, CASE_FILE), stampOf(dir)];
  try {
    return { dir, stamp, ...parseYaml(readFileSync(file).subarray(0, LIMITS.yamlBytes), file, Heading) };
  } catch {
    return { dir, stamp, ...Heading.parse({}) };
  }
}

export async function keepHeading(query: Query, { dir, stamp, title, host, kind }: Heading): Promise<void> {
  await query('REPLACE INTO case_index VALUES (?, ?, ?, ?, ?)', dir, stamp, title, host, kind);
}
