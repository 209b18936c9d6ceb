// The list of cases. It must stay quick with thousands, so it reads only the case.yaml files that have changed.
import type { CaseRow } from '../../../contract/views.ts';
import { markOrphansInterrupted, newestRunPerFolder, runsOfCases, type Store } from '../../core/index.ts';
import { decidingRun, isUndecided } from '../../proof/index.ts';
import {
  caseFileStamp,
  findCase,
  indexedHeadings,
  knownCases,
  readCaseHeading,
  rememberCase,
  saveHeadings,
  type Heading,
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

/** Puts the case in a folder on the list, and returns the folder's real path. */
export async function addCaseToList(store: Store, folder: string): Promise<string> {
  const { dir } = await findCase(store, folder);
  await rememberCase(store, dir);
  return dir;
}
