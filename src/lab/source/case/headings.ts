// An index of each case.yaml's title, host and kind, so that thousands of cases can be listed without parsing them.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { text } from '../../../contract/fields.ts';
import { LIMITS, parseYaml, type Store } from '../../core/index.ts';
import { CASE_FILE } from './case.ts';

const Heading = z.object({ title: text.catch(''), host: text.catch(''), kind: text.nullable().catch(null) });
export type Heading = z.infer<typeof Heading> & { dir: string; stamp: string };

export const caseFileStamp = (dir: string): string =>
  String(statSync(join(dir, CASE_FILE), { throwIfNoEntry: false })?.ctimeMs);

/** Reads a case's heading. The rest of its case.yaml may still be a draft. */
export function readCaseHeading(dir: string): Heading {
  const [file, stamp] = [join(dir, CASE_FILE), caseFileStamp(dir)];
  try {
    return { dir, stamp, ...parseYaml(readFileSync(file).subarray(0, LIMITS.yamlBytes), file, Heading) };
  } catch {
    return { dir, stamp, ...Heading.parse({}) };
  }
}

export function saveHeadings({ db }: Store, headings: Heading[]): Promise<void> {
  return db.transaction(async (query) => {
    for (const { dir, stamp, title, host, kind } of headings)
      await query('REPLACE INTO case_index VALUES (?, ?, ?, ?, ?)', dir, stamp, title, host, kind);
  });
}

/**
 * The indexed headings of `dirs`, or of all cases, by folder. A heading is stale if its stamp differs from the file's.
 */
export async function indexedHeadings({ db }: Store, dirs?: string[]): Promise<Map<string, Heading>> {
  const rows = await (dirs
    ? db.query<Heading>(
        'SELECT * FROM case_index WHERE dir IN (SELECT value FROM json_each(?))',
        JSON.stringify(dirs),
      )
    : db.query<Heading>('SELECT * FROM case_index'));
  return new Map(rows.map((row) => [row.dir, row]));
}

/** The indexed title of a case whose folder's path starts with `prefix`. */
export async function indexedTitleUnder({ db }: Store, prefix: string): Promise<string | undefined> {
  const sql = 'SELECT title FROM case_index WHERE instr(dir, ?) = 1 LIMIT 1';
  return (await db.query<{ title: string }>(sql, prefix))[0]?.title;
}

/** The kinds of the cases that have passed admission in this workspace. */
export const admittedCaseKinds = ({ db }: Store): Promise<Pick<Heading, 'kind'>[]> =>
  db.query(
    `SELECT DISTINCT case_index.kind FROM case_index JOIN jobs ON subject = dir
     WHERE jobs.kind = 'qualify' AND result ->> 'verdict' = 'qualified' AND result ->> 'profile' = 'admission'`,
  );
