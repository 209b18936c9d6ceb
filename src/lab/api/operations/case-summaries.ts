// Each case's standing, for the catalog and for the rows of the list that are in view.
import type { CaseRun, CaseSummary } from '../../../contract/views.ts';
import { attemptedTasks, readDifficulty } from '../../assessment/index.ts';
import {
  compareText,
  InputError,
  newestRunsIn,
  runsOfCases,
  type QualificationRun,
  type Store,
} from '../../core/index.ts';
import { cachingHostReader, decidingRun, isUndecided, taskIdFrom } from '../../proof/index.ts';
import {
  casePlace,
  HostNotAdded,
  knownCases,
  modelsCodeDetector,
  readCase,
  readCaseHeading,
  withBug,
  type CasePlace,
  type Host,
} from '../../source/index.ts';
import {
  caseStamp,
  digestOf,
  loadDigests,
  saveDigests,
  type CaseDigest,
  type CaseDigests,
} from './case-digests.ts';

export const toCaseRun = (run: QualificationRun, kase?: { id: string }, host?: Host): CaseRun => ({
  job: run.job,
  verdict: run.status === 'running' ? 'running' : (run.verdict ?? 'incomplete'),
  profile: run.profile,
  current: run.caseId === kase?.id && run.hostId === host?.id,
});

/** `stamp` is absent if the digest rests on more than the case's own files. */
type ReadCase = { place: CasePlace } & (
  { digest: CaseDigest; host: Host; stamp?: string } | { error: InputError }
);

/** Reads each host once, and each case that has no digest among `known`. */
async function readCases(store: Store, places: CasePlace[], known: CaseDigests): Promise<ReadCase[]> {
  const readHost = cachingHostReader(store);
  async function read(place: CasePlace): Promise<ReadCase> {
    const stamp = caseStamp(place.dir);
    const digest = stamp && known.get(stamp);
    if (digest) return { place, digest, stamp, host: await readHost(place, { file: digest }) };
    const written = await readCase(place.dir);
    const host = await readHost(place, written);
    const kase = await withBug(store, written, host, place.dir);
    return { place, digest: digestOf(kase), host, stamp: written.file.plant ? undefined : stamp };
  }
  const cases: ReadCase[] = [];
  for (const place of places) {
    try {
      cases.push(await read(place));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      cases.push({ place, error });
    }
  }
  return cases;
}

function unreadableSummary(place: CasePlace, error: InputError, last?: QualificationRun): CaseSummary {
  const { title, host, kind } = readCaseHeading(place.dir);
  return {
    ...{ ...place, title: title || place.name, host, kind },
    problem: error.message,
    needsHost: error instanceof HostNotAdded,
    last: last ? toCaseRun(last) : null,
    ...{ exportable: false, standing: null, undecided: null, raced: false, difficulty: [] },
  };
}

async function summarise(store: Store, cases: ReadCase[]): Promise<CaseSummary[]> {
  const dirs = cases.map(({ place }) => place.dir);
  const ids = cases.flatMap((each) => ('digest' in each ? each.digest.id : []));
  const newest = await newestRunsIn(store, dirs);
  const runs = new Map<string, QualificationRun[]>();
  for (const run of await runsOfCases(store, ids)) {
    const key = run.caseId + run.hostId;
    runs.set(key, [...(runs.get(key) ?? []), run]);
  }
  const attempted = await attemptedTasks(store);
  const isRaced = await modelsCodeDetector(store);

  const summaries: CaseSummary[] = [];
  for (const { place, ...read } of cases) {
    const last = newest.get(place.dir);
    if ('error' in read) {
      summaries.push(unreadableSummary(place, read.error, last));
      continue;
    }
    const { digest, host } = read;
    const deciding = decidingRun(runs.get(digest.id + host.id) ?? []);
    const standing = deciding?.verdict ?? null;
    const shown = last && isUndecided(last) ? (deciding ?? last) : last;
    const task = taskIdFrom(host, digest.gradedFilesId);
    summaries.push({
      ...{ ...place, title: digest.title, host: host.file.name, kind: digest.kind },
      problem: null,
      needsHost: false,
      last: shown ? toCaseRun(shown, digest, host) : null,
      undecided: last && last !== shown ? last.job : null,
      raced: await isRaced(place.dir, digest.modelSigns),
      difficulty: attempted.has(task) ? await readDifficulty(store, task) : [],
      standing,
      exportable: standing === 'qualified',
    });
  }
  return summaries;
}

/** Reads each case whole. It is slower than `listCases`, and says more. */
export const summariseCases = async (store: Store, places: CasePlace[]): Promise<CaseSummary[]> =>
  summarise(store, await readCases(store, places, new Map()));

export const summariseCaseFolders = (store: Store, dirs: string[]): Promise<CaseSummary[]> =>
  summariseCases(
    store,
    dirs.map((dir) => casePlace(store, dir)),
  );

/** Every known case, by host and then by kind. Cases with no kind come last. */
export async function readCatalog(store: Store): Promise<CaseSummary[]> {
  const known = await loadDigests(store);
  const cases = await readCases(store, await knownCases(store), known);
  const digests: CaseDigests = new Map(
    cases.flatMap((each) => ('digest' in each && each.stamp ? [[each.stamp, each.digest]] : [])),
  );
  if ([...digests.keys()].some((stamp) => !known.has(stamp))) await saveDigests(store, digests);
  return (await summarise(store, cases)).sort(
    (a, b) => compareText(a.host, b.host) || compareText(a.kind ?? '~', b.kind ?? '~'),
  );
}
