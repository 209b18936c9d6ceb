// The list of cases. It must stay quick with thousands, so it reads only the case.yaml files that have changed.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CaseRow, CaseRun, CaseSummary } from '../../contract/views.ts';
import { InputError } from '../base/errors.ts';
import { readCase, type Case } from '../case/case.ts';
import { headingOf, keepHeading, stampOf, type Heading } from '../case/headings.ts';
import { HostNotAdded, hostOfCase, knownCases, type CasePlace } from '../case/library.ts';
import { holdsModelsCode } from '../case/models-code.ts';
import { withBug } from '../case/planted.ts';
import { difficultyOf } from '../evaluate/difficulty.ts';
import type { Host } from '../host/host.ts';
import { decidingRun, runsIn, runsOf, type Run } from '../qualify/record.ts';
import { taskId } from '../share/tasks.ts';
import { markOrphansInterrupted } from '../store/journal.ts';
import type { Store } from '../store/store.ts';

export async function listCases(store: Store): Promise<CaseRow[]> {
  await markOrphansInterrupted(store);
  const indexed = await store.db.query<Heading>('SELECT * FROM case_index');
  const index = new Map(indexed.map((row) => [row.dir, row]));
  // With max(), SQLite takes the other columns from the same row.
  const newest = await store.db.query<Pick<CaseRow, 'dir' | 'verdict'>>(
    `SELECT subject AS dir, max(rowid), iif(status = 'running', status, coalesce(result ->> 'verdict', 'incomplete')) AS verdict
     FROM jobs WHERE kind = 'qualify' GROUP BY subject`,
  );
  const verdicts = new Map(newest.map(({ dir, verdict }) => [dir, verdict]));

  const changed: Heading[] = [];
  const rows = (await knownCases(store)).map((place) => {
    const { dir } = place;
    let row = index.get(dir);
    if (row?.stamp !== stampOf(dir)) changed.push((row = headingOf(dir)));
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
      for (const heading of changed) await keepHeading(query, heading);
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
    const { title, host: named, kind } = headingOf(place.dir);
    const summary = {
      ...place,
      title: title || place.name,
      host: named,
      kind,
      problem: null,
      needsHost: false,
      exportable: false,
      standing: null,
      raced: false,
      difficulty: [],
    };
    const [last] = await runsIn(store, place.dir);
    try {
      const written = await readCase(place.dir);
      const folder = resolve(place.dir, written.file.host.replaceAll('\\', '/'));
      const mayBeFolder = existsSync(folder);
      const key =
        place.origin === 'imported' ? place.dir : `${written.file.host} ${mayBeFolder ? folder : ''}`;
      const host = hosts.get(key) ?? (await hostOfCase(store, place));
      hosts.set(key, host);
      const kase = await withBug(store, written, host, place.dir);
      const standing = decidingRun(await runsOf(store, kase, host))?.verdict ?? null;
      summaries.push({
        ...summary,
        host: host.file.name,
        last: last ? runOf(last, kase, host) : null,
        raced: await holdsModelsCode(store, place.dir, kase),
        difficulty: await difficultyOf(store, taskId(host, kase)),
        standing,
        exportable: standing === 'qualified',
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      summaries.push({
        ...summary,
        problem: error.message,
        needsHost: error instanceof HostNotAdded,
        last: last ? runOf(last) : null,
      });
    }
  }
  return summaries;
}
