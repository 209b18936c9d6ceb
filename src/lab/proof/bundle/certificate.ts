import { win32 } from 'node:path';
import { ProbeKind } from '../../../contract/case.ts';
import type { Certificate, CertifiedCopy, Intent } from '../../../contract/certificate.ts';
import { Phase, type Entry, type Job, type Outcome } from '../../../contract/events.ts';
import { WORDING_CAVEAT } from '../../../contract/evidence-words.ts';
import { testLabel } from '../../../contract/host.ts';
import { scenarioCount } from '../../../contract/record.ts';
import { Qualification } from '../../../contract/verdict.ts';
import { changedPaths, InputError, subtree } from '../../core/index.ts';
import { nearMissCounts, TEST_MAP_COPY } from '../../engine/index.ts';
import { recordIn } from '../../source/index.ts';
import { exportFormat, treeIdsOf, type ExportContents } from './contents.ts';
import { probesMend, WEAK_PROBES } from './weak-probes.ts';

export interface QualifiedJob {
  job: Job;
  entries: Entry[];
  /** Whether a person approved the report. */
  reportApproved: boolean;
  intent: Intent;
  earlierRejections: NonNullable<Certificate['earlierRejections']>;
  origin?: Origin;
  wording?: Certificate['wording'];
}

/** The models that made a case, and what they cost. */
export type Origin = Pick<Certificate, 'models' | 'spendUsd' | 'uncertainUsd' | 'race'>;

/** A certificate without the digest of its page, which is rendered from this. */
export type CertificateBody = Omit<Certificate, 'page'>;

const IN_PROCESS_CAVEAT =
  "A suite that loads the app in its own process is weaker evidence than the checks, which run outside the app's process and see it only through HTTP or a browser. Any suite runs as the app's user, so the app could tamper with it.";

const QUALIFY_AGAIN = 'Run `bugwalk qualify` on the case, without --quick, then export it.';

const checkName = (index: number) => `check ${index + 1}`;
const isBaseline = (copy: string) => copy.startsWith('baseline');
const ofType = <Type extends Entry['type']>(entries: Entry[], type: Type) =>
  entries.filter((entry): entry is Extract<Entry, { type: Type }> => entry.type === type);

export const certifiedChecks = ({ checks }: ExportContents): Certificate['checks'] =>
  checks.map(({ detects }, index) => ({ name: checkName(index), role: detects ? 'detects' : 'control' }));

/** Reads the evidence out of a job's journal. Only a job that passed admission has any. */
export function certify(
  contents: ExportContents,
  { job, entries, reportApproved, intent, earlierRejections, origin, wording }: QualifiedJob,
): CertificateBody {
  const result = Qualification.safeParse(job.result).data;
  if (!result || job.status !== 'finished' || job.endedAt === null) {
    throw new InputError(`The case has no finished qualification. ${QUALIFY_AGAIN}`);
  }
  if (result.verdict !== 'qualified') {
    throw new InputError(`The case is ${result.verdict}, not qualified. Mend it first. ${QUALIFY_AGAIN}`);
  }
  if (result.profile !== 'admission') {
    throw new InputError(`A quick qualification does not allow an export. ${QUALIFY_AGAIN}`);
  }
  const environment = ofType(entries, 'environment').at(-1);
  if (!environment) throw brokenJournal();

  const ofCopy = (entry: Entry) => ('copy' in entry ? entry.copy : '');
  const admission = entries.filter(
    (entry) => !isBaseline(ofCopy(entry)) && !ofCopy(entry).startsWith(TEST_MAP_COPY),
  );
  const { baseline } = contents;
  const shown = secretWithholder(contents);
  return {
    format: exportFormat(contents),
    verdict: result.verdict,
    profile: result.profile,
    title: shown(contents.caseFile.title),
    host: contents.hostFile.name,
    trees: treeIdsOf(contents),
    checks: certifiedChecks(contents),
    copies: certifiedCopies(admission, result, contents),
    record: certifiedRecord(admission, contents),
    baseline: {
      passed: baseline.passed.length,
      setAside: baseline.setAside.map((test) => ({
        name: shown(testLabel({ ...test, file: withoutMachinePath(test.file) })),
        why: test.why,
      })),
      faults: baseline.faults.length,
      reused: !entries.map(ofCopy).some(isBaseline),
    },
    browser: baseline.browser,
    environment: { sandbox: environment.sandbox, platform: environment.platform, tools: environment.tools },
    models: [],
    timings: {
      startedAt: new Date(job.startedAt).toISOString(),
      totalMs: wholeMs(job.endedAt - job.startedAt),
      phasesMs: totalMsByPhase(admission),
    },
    spendUsd: 0,
    uncertainUsd: 0,
    ...origin,
    intent,
    earlierRejections,
    reportApproved,
    ...(wording && { wording: { outcome: wording.outcome, checkedAt: wording.checkedAt } }),
    caveats: [
      IN_PROCESS_CAVEAT,
      ...(wording ? [WORDING_CAVEAT] : []),
      ...(probesMend(entries) ? [] : [WEAK_PROBES]),
    ],
  };
}

/** The copies that ran to their end, in the plan's order. They must be those that the verdict counts. */
function certifiedCopies(
  entries: Entry[],
  result: Qualification,
  { checks }: ExportContents,
): CertifiedCopy[] {
  const ended = ofType(entries, 'copy_ended').filter(({ status }) => status === 'ran');
  const ran = ofType(entries, 'plan')
    .flatMap((plan) => plan.copies)
    .filter(({ id }) => ended.some(({ copy }) => copy === id));
  const counted = result.copies.filter(({ id }) => !isBaseline(id));
  if (ran.length === 0 || ran.length !== counted.length) throw brokenJournal();

  return ran.map(({ id, state, suite, suiteScope = suite ? 'whole' : undefined }, index) => {
    const own = entries.filter((entry) => 'copy' in entry && entry.copy === id);
    const runs = ofType(own, 'check_ran');
    const rounds = new Set(runs.map(({ round }) => round)).size;
    const agrees = counted.some((copy) => copy.id === id && copy.state === state && copy.rounds === rounds);
    if (!agrees || !runs.every((run) => checks.some((check) => check.id === run.check)))
      throw brokenJournal();
    return {
      name: `${state} ${ran.slice(0, index + 1).filter((copy) => copy.state === state).length}`,
      state,
      ...(ProbeKind.safeParse(state).success && { madeByLab: /-lab\b/.test(id) }),
      rounds,
      suiteRuns: ofType(own, 'suite_ran').map(({ passed, failed, notRun }) => ({ passed, failed, notRun })),
      ...(suiteScope && { suiteScope }),
      checks: checks.map((check, position) => {
        const count = (outcome: Outcome) =>
          runs.filter((run) => run.check === check.id && run.outcome === outcome).length;
        return {
          name: checkName(position),
          passed: count('passed'),
          failed: count('failed'),
          timedOut: count('timedOut'),
          skipped: count('skipped'),
        };
      }),
      reused: ofType(own, 'reused').map(({ phase, from }) => ({ phase, from })),
    };
  });
}

function certifiedRecord(
  entries: Entry[],
  { caseFiles, clean, buggy }: ExportContents,
): Certificate['record'] {
  const record = recordIn(subtree(caseFiles, 'checks'));
  if (!record) return undefined;
  const scenarios = scenarioCount(record);
  const copies = ofType(entries, 'record_replayed').filter(({ matched }) => matched === scenarios).length;
  if (!copies) throw new InputError(`The qualification did not replay the case's record. ${QUALIFY_AGAIN}`);
  return {
    scenarios,
    copies,
    nearMisses: nearMissCounts(record, { buggy, fixPatch: caseFiles.get('fix.patch'), clean }),
  };
}

function totalMsByPhase(entries: Entry[]): Record<string, number> {
  const ended = ofType(entries, 'phase_ended');
  return Object.fromEntries(
    Phase.options.flatMap((phase) => {
      const times = ended.filter((entry) => entry.phase === phase).map(({ ms }) => ms);
      return times.length > 0 ? [[phase, wholeMs(times.reduce((sum, ms) => sum + ms))]] : [];
    }),
  );
}

/** Returns a filter that turns a text into null if it holds a check's title or a changed file's path. */
function secretWithholder({ checks, clean, buggy }: ExportContents): (text: string) => string | null {
  const plain = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
  const secrets = [...checks.map(({ title }) => title), ...changedPaths(clean, buggy)].map(plain);
  return (text) => (secrets.some((secret) => secret && plain(text).includes(secret)) ? null : text);
}

/** Cuts an absolute path to its file name. `win32` is used because it handles both kinds of slash. */
const withoutMachinePath = (file: string) => (win32.isAbsolute(file) ? win32.basename(file) : file);

const wholeMs = (ms: number) => Math.max(0, Math.round(ms));

const brokenJournal = () =>
  new InputError(`The qualification's journal does not bear out its verdict. ${QUALIFY_AGAIN}`);
