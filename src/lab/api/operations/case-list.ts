// The list of cases. It must stay quick with thousands, so it reads only the case.yaml files that have changed.
import type { CaseRow, CaseRun, CaseSummary } from '../../../contract/views.ts';
import { readDifficulty } from '../../assessment/index.ts';
import {
  compareText,
  InputError,
  markOrphansInterrupted,
  newestRunPerFolder,
  runsIn,
  runsOf,
  runsOfCases,
  type QualificationRun,
  type Store,
} from '../../core/index.ts';
import { cachingHostReader, decidingRun, isUndecided, taskId } from '../../proof/index.ts';
import {
  caseFileStamp,
  casePlace,
  findCase,
  holdsModelsCode,
  HostNotAdded,
  indexedHeadings,
  knownCases,
  readCase,
  readCaseHeading,
  rememberCase,
  saveHeadings,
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
    if (row?.stamp !== caseFileStamp(dir)) changed.push((row = readCaseHeading(dir)));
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

/** The verdict of each folder's newest run. If that run decided nothing, an earlier verdict on the same bytes is shown. */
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

export const toCaseRun = (run: QualificationRun, kase?: Case, host?: Host): CaseRun => ({
  job: run.job,
  verdict: run.status === 'running' ? 'running' : (run.verdict ?? 'incomplete'),
  profile: run.profile,
  current: run.caseId === kase?.id && run.hostId === host?.id,
});

/** Reads each case whole, and each host once. It is slower than `listCases`, and says more. */
export async function summariseCases(store: Store, places: CasePlace[]): Promise<CaseSummary[]> {
  const readHost = cachingHostReader(store);
  const summaries: CaseSummary[] = [];
  for (const place of places) {
    const { title, host: named, kind } = readCaseHeading(place.dir);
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
      const host = await readHost(place, written);
      const kase = await withBug(store, written, host, place.dir);
      const deciding = decidingRun(await runsOf(store, kase, host));
      const standing = deciding?.verdict ?? null;
      const shown = last && isUndecided(last) ? (deciding ?? last) : last;
      summaries.push({
        ...summary,
        host: host.file.name,
        last: shown ? toCaseRun(shown, kase, host) : null,
        undecided: last && last !== shown ? last.job : null,
        raced: await holdsModelsCode(store, place.dir, kase),
        difficulty: await readDifficulty(store, taskId(host, kase)),
        standing,
        exportable: standing === 'qualified',
      });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      summaries.push({
        ...summary,
        problem: error.message,
        needsHost: error instanceof HostNotAdded,
        last: last ? toCaseRun(last) : null,
      });
    }
  }
  return summaries;
}

export const summariseCaseFolders = (store: Store, dirs: string[]): Promise<CaseSummary[]> =>
  summariseCases(
    store,
    dirs.map((dir) => casePlace(store, dir)),
  );

/** Every known case, by host and then by kind. Cases with no kind come last. */
export async function readCatalog(store: Store): Promise<CaseSummary[]> {
  return (await summariseCases(store, await knownCases(store))).sort(
    (a, b) => compareText(a.host, b.host) || compareText(a.kind ?? '~', b.kind ?? '~'),
  );
}

/** Puts the case in a folder on the list, and returns the folder's real path. */
export async function addCaseToList(store: Store, folder: string): Promise<string> {
  const { dir } = await findCase(store, folder);
  await rememberCase(store, dir);
  return dir;
}
