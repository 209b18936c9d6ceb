// The list of cases. It must stay quick with thousands, so it reads only the case.yaml files that have changed.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CaseRow, CaseRun, CaseSummary } from '../../../contract/views.ts';
import { difficultyOf } from '../../assessment/index.ts';
import {
  InputError,
  markOrphansInterrupted,
  newestRunPerFolder,
  runsIn,
  runsOf,
  runsOfCases,
  type QualificationRun,
  type Store,
} from '../../core/index.ts';
import { decidingRun, isUndecided, taskId } from '../../proof/index.ts';
import {
  headingOf,
  holdsModelsCode,
  HostNotAdded,
  hostOfCase,
  indexedHeadings,
  knownCases,
  readCase,
  saveHeadings,
  stampOf,
  withBug,
  type Case,
  type CasePlace,
  type Heading,
  type Host,
} from '../../source/index.ts';

export async function listCases(store: Store): Promise<CaseRow[]> {
  await markOrphansInterrupted(store);
  const index = await indexedHeadings(store);
  const verdicts = await verdictsByFolder(store);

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
  if (changed.length) await saveHeadings(store, changed);
  return rows;
}

/** The verdict of each folder's newest run. One that decided nothing does not hide the verdict on the same bytes. */
async function verdictsByFolder(store: Store): Promise<Map<string, CaseRow['verdict']>> {
  const newest = await newestRunPerFolder(store);
  const earlier = await runsOfCases(
    store,
    newest.filter(isUndecided).map(({ caseId }) => caseId),
  );
  return new Map(
    newest.map((run) => {
      if (!isUndecided(run)) return [run.dir, run.status === 'running' ? 'running' : run.verdict];
      const same = earlier.filter(({ caseId, hostId }) => caseId === run.caseId && hostId === run.hostId);
      return [run.dir, decidingRun(same)?.verdict ?? 'incomplete'];
    }),
  );
}

export const runOf = (run: QualificationRun, kase?: Case, host?: Host): CaseRun => ({
  job: run.job,
  verdict: run.status === 'running' ? 'running' : (run.verdict ?? 'incomplete'),
  profile: run.profile,
  current: run.caseId === kase?.id && run.hostId === host?.id,
});

/** Reads each case whole, and each host once. */
export async function summariseCases(store: Store, places: CasePlace[]): Promise<CaseSummary[]> {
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
      undecided: null,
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
      const deciding = decidingRun(await runsOf(store, kase, host));
      const standing = deciding?.verdict ?? null;
      const shown = last && isUndecided(last) ? (deciding ?? last) : last;
      summaries.push({
        ...summary,
        host: host.file.name,
        last: shown ? runOf(shown, kase, host) : null,
        undecided: last && last !== shown ? last.job : null,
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
