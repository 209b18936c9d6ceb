// The list of cases. It must stay quick with thousands, so it reads only the case.yaml files that have changed.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { text } from '../../contract/fields.ts';
import type { CaseRow, CaseRun, CaseSummary } from '../../contract/views.ts';
import { InputError } from '../base/errors.ts';
import { parseYaml } from '../base/yaml.ts';
import { CASE_FILE, readCase, type Case } from '../case/case.ts';
import { hostOfCase, knownCases, type CasePlace } from '../case/library.ts';
import type { Host } from '../host/host.ts';
import { decidingRun, runsIn, runsOf, type Run } from '../qualify/record.ts';
import { markOrphansInterrupted } from '../store/journal.ts';
import type { Store } from '../store/store.ts';
import { LIMITS } from '../tree/limits.ts';

type Heading = Pick<CaseRow, 'title' | 'host' | 'kind'>;

const Heading = z.object({ title: text.catch(''), host: text.catch(''), kind: text.nullable().catch(null) });

/** What a case.yaml says of itself, even if the rest is still a draft. */
function headingOf(dir: string): Heading {
  const file = join(dir, CASE_FILE);
  try {
    return parseYaml(readFileSync(file).subarray(0, LIMITS.yamlBytes), file, Heading);
  } catch {
    return Heading.parse({});
  }
}

export async function listCases(store: Store): Promise<CaseRow[]> {
  await markOrphansInterrupted(store);
  const indexed = await store.db.query<Heading & { dir: string; stamp: string }>('SELECT * FROM case_index');
  const index = new Map(indexed.map((row) => [row.dir, row]));
  // With max(), SQLite takes the other columns from the same row.
  const newest = await store.db.query<Pick<CaseRow, 'dir' | 'verdict'>>(
    `SELECT subject AS dir, max(rowid), iif(status = 'running', status, coalesce(result ->> 'verdict', 'incomplete')) AS verdict
     FROM jobs WHERE kind = 'qualify' GROUP BY subject`,
  );
  const verdicts = new Map(newest.map(({ dir, verdict }) => [dir, verdict]));

  const changed: typeof indexed = [];
  const rows = (await knownCases(store)).map((place) => {
    const { dir } = place;
    const stamp = String(statSync(join(dir, CASE_FILE), { throwIfNoEntry: false })?.ctimeMs);
    let row = index.get(dir);
    if (row?.stamp !== stamp) changed.push((row = { dir, stamp, ...headingOf(dir) }));
    return {
      ...place,
      title: row.title || place.name,
      host: row.host,
      kind: row.kind,
      verdict: verdicts.get(dir) ?? null,
    };
  });
  if (changed.length) {
    await store.db.transaction(async (query) => {
      for (const { dir, stamp, title, host, kind } of changed)
        await query('REPLACE INTO case_index VALUES (?, ?, ?, ?, ?)', dir, stamp, title, host, kind);
    });
  }
  return rows;
}

export const runOf = (run: Run, kase?: Case, host?: Host): CaseRun => ({
  job: run.job,
  verdict: run.status === 'running' ? 'running' : (run.verdict ?? 'incomplete'),
  profile: run.profile,
  current: run.caseId === kase?.id && run.hostId === host?.id,
});

/** Reads each case whole, and each host once. */
export async function summarise(store: Store, places: CasePlace[]): Promise<CaseSummary[]> {
  const hosts = new Map<string, Host>();
  const summaries: CaseSummary[] = [];
  for (const place of places) {
    const heading = headingOf(place.dir);
    const summary = {
      ...place,
      ...heading,
      title: heading.title || place.name,
      problem: null,
      exportable: false,
    };
    const [last] = await runsIn(store, place.dir);
    try {
      const kase = await readCase(place.dir);
      const folder = resolve(place.dir, kase.file.host.replaceAll('\\', '/'));
      const mayBeFolder = statSync(folder, { throwIfNoEntry: false });
      const key = place.origin === 'imported' ? place.dir : `${kase.file.host} ${mayBeFolder ? folder : ''}`;
      const host = hosts.get(key) ?? (await hostOfCase(store, place));
      hosts.set(key, host);
      summaries.push({
        ...summary,
        host: host.file.name,
        last: last ? runOf(last, kase, host) : null,
        exportable: decidingRun(await runsOf(store, kase, host))?.verdict === 'qualified',
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      summaries.push({ ...summary, problem: error.message, last: last ? runOf(last) : null });
    }
  }
  return summaries;
}
