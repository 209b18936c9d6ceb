import type { CaseFile } from '../../../contract/case.ts';
import { certifiedMatrix } from '../../../contract/matrix/certified.ts';
import { matrixOf, type Matrix } from '../../../contract/matrix/matrix.ts';
import { Qualification, type Profile, type ReasonCode } from '../../../contract/verdict.ts';
import { decodeText, makePatch, sortedFiles, type Store } from '../../core/index.ts';
import { reportText } from '../bundle/index.ts';
import type { CurrentCase } from '../export/index.ts';
import type { CaseResults } from './standing.ts';
import { jobTracks, type JobTracks } from './tracks.ts';
import { numberedEntries, publicTexts, withoutFolders } from './withhold.ts';

/** All that the pages are given of a case. What a site must not show is not in here. */
export interface CasePageData extends Pick<CaseResults, 'status' | 'certificate' | 'cautions'> {
  /** The id of the case's files. */
  id: string;
  /** Null when withheld, like the report. */
  title: string | null;
  report: string | null;
  host: string;
  reasons: { code: ReasonCode; message?: string }[];
  /** The run that the matrix shows: one in this workspace, or the one that was signed. */
  shown?: { matrix: Matrix; profile: Profile; startedAt: number };
  recorded?: { timeline: JobTracks; profile: Profile };
  revealed?: Revealed;
}

export interface Revealed {
  file: CaseFile;
  /** The patches, checks and probes. */
  texts: Map<string, string>;
  /** The first failure of each check on each copy. */
  failures: { copy: string; check: string; message: string }[];
}

export async function casePageData(
  store: Store,
  present: CurrentCase,
  { run, ...standing }: CaseResults,
  reveal: boolean,
): Promise<CasePageData> {
  const { kase, host, dir } = present;
  const journal = run?.entries ?? [];
  const entries = reveal ? journal : numberedEntries(journal);
  const matrix = matrixOf(entries, true);
  const hideFolders = withoutFolders(store, dir);
  const checks = journal.flatMap((entry) => (entry.type === 'plan' ? entry.checks : []));
  const { title, report } = reveal
    ? { title: kase.file.title, report: reportText(kase) }
    : publicTexts(present, checks);
  const signed = standing.status === 'signed' ? standing.certificate?.evidence : undefined;
  const reasons = signed ? [] : (Qualification.safeParse(run?.job.result).data?.reasons ?? []);
  const hasCopies = run && entries.some(({ type }) => type === 'phase_started');

  return {
    ...standing,
    id: kase.id,
    title:
      title === null || (!reveal && standing.certificate?.evidence.title === null)
        ? null
        : hideFolders(title),
    report: report && hideFolders(report),
    host: host.file.name,
    reasons: reasons.map(({ code, message }) =>
      reveal ? { code, message: hideFolders(message) } : { code },
    ),
    shown: signed
      ? {
          matrix: certifiedMatrix(signed),
          profile: signed.profile,
          startedAt: Date.parse(signed.timings.startedAt),
        }
      : run && { matrix, profile: run.profile, startedAt: run.job.startedAt },
    recorded: hasCopies
      ? { timeline: jobTracks(entries, run.job.startedAt), profile: run.profile }
      : undefined,
    revealed: reveal ? await revealedParts(present, matrix, hideFolders) : undefined,
  };
}

async function revealedParts(
  { kase, host, buggy }: CurrentCase,
  { checks, rows }: Matrix,
  hideFolders: (text: string) => string,
): Promise<Revealed> {
  const texts = new Map(
    sortedFiles(kase.files).map(([path, { bytes }]) => [
      path,
      bytes.includes(0) ? `(${bytes.length} bytes that are not UTF-8 text)` : decodeText(bytes),
    ]),
  );
  if (!texts.has('fix.patch')) texts.set('fix.patch', decodeText(await makePatch(buggy, host.tree)));
  const failures = rows.flatMap(({ copy, cells }) =>
    checks.flatMap(({ title }, index) => {
      const message = cells[index + 1]?.failure?.message;
      return message ? [{ copy: copy.id, check: title, message: hideFolders(message) }] : [];
    }),
  );
  return { file: kase.file, texts, failures };
}
