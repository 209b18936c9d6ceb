import { z } from 'zod';
import { CaseFile, ProbeKind } from './case.ts';
import {
  EvaluationSettings,
  AttemptLimits,
  type Evaluation,
  type EvaluationRow,
  type NewProbe,
} from './evaluation.ts';
import type { Entry, Job } from './events.ts';
import { ModelBudget } from './evidence.ts';
import { Sha256Hex } from './fields.ts';
import {
  CaseSettings,
  FilingSettings,
  RecheckSettings,
  ReportSettings,
  FindingsLocation,
  type Filing,
  type FindingsReport,
} from './findings.ts';
import type { RemovedHost } from './host-removal.ts';
import { StageModels } from './fix.ts';
import { FORMATS } from './formats.ts';
import { HuntSettings, type Finding } from './hunt.ts';
import type { LedgerReport } from './ledger.ts';
import { RaceSettings, type RacePlan, type Spec } from './race.ts';
import { TimelineArguments, type TimelineCalls } from './timeline.ts';
import type * as View from './views.ts';
import { Decision, WalkSettings, type MarkedSource, type WalkedCase, type WalkRow } from './walk-views.ts';

const text = z.string();
const path = z.string().min(1);
/** The user has agreed to lose what is at the path. */
const replace = z.boolean().optional();
const sandbox = z.enum(['local', 'docker']);
const usd = z.number().min(0).max(100_000);
/** The lab checks these against their own schemas, so that a fault gets a sentence. */
const fields = z.record(text, z.unknown());

/** Names a text that the screens edit. */
export const Editable = z.union([
  z.strictObject({ case: path, path }),
  z.strictObject({ host: text }),
  /** The job that wrote it. */
  z.strictObject({ spec: text }),
  z.strictObject({ draft: z.string().regex(/^[a-z]+$/) }),
]);
export type Editable = z.infer<typeof Editable>;

/** The arguments of each call, checked where they enter the lab. */
export const CallArguments = {
  examine: z.tuple([]),
  hasEngine: z.tuple([]),
  getBrowser: z.tuple([]),

  listJobs: z.tuple([z.number().int().min(1)]),
  followJob: z.tuple([text, z.number()]),
  cancelJob: z.tuple([text]),
  readBlob: z.tuple([Sha256Hex]),

  listCases: z.tuple([]),
  summariseCases: z.tuple([z.array(path)]),
  readCase: z.tuple([path]),
  openCase: z.tuple([path]),
  forgetCase: z.tuple([path]),
  approveReport: z.tuple([path, Sha256Hex]),
  startQualification: z.tuple([
    z.object({ case: path, quick: z.boolean(), cold: z.boolean().optional(), sandbox: sandbox.optional() }),
  ]),

  newCase: z.tuple([z.object({ host: text, name: text })]),
  copyCase: z.tuple([path]),
  listCaseFiles: z.tuple([path]),
  removeCaseFile: z.tuple([path, path]),
  makeScratch: z.tuple([path]),
  capture: z.tuple([path, z.enum(['bug', 'fix', ...ProbeKind.options])]),
  readText: z.tuple([Editable]),
  writeText: z.tuple([Editable, text, Sha256Hex.nullable()]),

  listHosts: z.tuple([]),
  pinHost: z.tuple([z.object({ dir: path, detect: z.boolean() })]),
  startBaseline: z.tuple([path]),
  removeHost: z.tuple([text]),

  planRace: z.tuple([RaceSettings]),
  startRace: z.tuple([fields, RaceSettings]),
  saveTranscript: z.tuple([z.object({ job: text, lane: text, out: path, replace })]),

  listEvaluations: z.tuple([]),
  readEvaluation: z.tuple([text]),
  startEvaluation: z.tuple([EvaluationSettings]),
  resumeEvaluation: z.tuple([z.object({ id: text, budgetUsd: usd.optional() })]),
  regradeEvaluation: z.tuple([z.object({ id: text, cases: z.array(path) })]),
  probeFromAttempt: z.tuple([z.object({ id: text, attempt: z.int(), kind: ProbeKind.optional() })]),
  saveEvaluation: z.tuple([z.object({ id: text, out: path })]),
  startFix: z.tuple([
    AttemptLimits.pick({ steps: true, minutes: true }).extend({
      case: path,
      model: text,
      stages: StageModels,
      budgetUsd: usd,
    }),
  ]),

  startHunt: z.tuple([HuntSettings]),
  listFindings: z.tuple([FindingsLocation]),
  readFindingCheck: z.tuple([FindingsLocation.extend({ id: text })]),
  markFixed: z.tuple([FindingsLocation.extend({ id: text })]),
  fileFindings: z.tuple([FilingSettings]),
  startRecheck: z.tuple([RecheckSettings]),
  startFindingCase: z.tuple([CaseSettings]),
  readFindingsReport: z.tuple([ReportSettings]),
  saveFindingsReport: z.tuple([ReportSettings.extend({ out: path })]),
  startHarnessScore: z.tuple([path]),

  listWalks: z.tuple([]),
  startWalk: z.tuple([WalkSettings]),
  readWalkSettings: z.tuple([text]),
  readWalkSource: z.tuple([z.object({ job: text, file: path })]),
  listWalkedCases: z.tuple([text]),
  decideCase: z.tuple([z.object({ job: text, dir: path, decision: Decision })]),

  startDesign: z.tuple([ModelBudget.extend({ topic: text, host: text, report: text, search: z.boolean() })]),
  startSpec: z.tuple([ModelBudget.extend({ design: text, pick: z.int().min(1) })]),
  acceptSpec: z.tuple([text]),
  startHarvest: z.tuple([path]),
  startReport: z.tuple([ModelBudget.extend({ case: path, search: z.boolean().optional() })]),
  startReproduction: z.tuple([
    ModelBudget.extend({
      report: text,
      host: text,
      given: z.partialRecord(CaseFile.shape.signature.keyof(), text).optional(),
    }),
  ]),
  resumeReproduction: z.tuple([z.object({ case: path, fix: path.optional() })]),

  readLedger: z.tuple([text.nullable()]),
  reconcile: z.tuple([z.object({ entry: z.number().int(), usd, note: text })]),
  saveLedger: z.tuple([path, replace]),

  readSettings: z.tuple([]),
  saveModel: z.tuple([z.object({ name: text, settings: fields, replace: z.boolean() })]),
  removeModel: z.tuple([text]),
  testModel: z.tuple([text]),
  setDayCap: z.tuple([usd.nullable()]),
  setSandbox: z.tuple([sandbox.nullable()]),
  savePublicKey: z.tuple([path, replace]),
  trustSigner: z.tuple([z.object({ name: text, file: path })]),
  forgetSigner: z.tuple([text]),

  exportCase: z.tuple([z.object({ case: path, out: path, acceptMatch: z.boolean().optional(), replace })]),
  exportSet: z.tuple([
    z.object({
      cases: z.array(path),
      out: path,
      format: z.enum(FORMATS),
      acceptMatch: z.boolean().optional(),
      replace,
    }),
  ]),
  writeSite: z.tuple([z.object({ cases: z.array(path), out: path, reveal: z.boolean() })]),
  inspectExport: z.tuple([path]),
  importExport: z.tuple([path]),
  startReplay: z.tuple([z.object({ export: path, sandbox: sandbox.optional() })]),
  startGrade: z.tuple([z.object({ export: path, fix: path, sandbox: sandbox.optional() })]),

  ...TimelineArguments,
};

/** A case is named by its folder. A call that starts a job answers with its id as soon as it has one. */
interface Answers {
  examine: View.Diagnosis[];
  hasEngine: boolean;
  /** Whether there is one now. */
  getBrowser: boolean;

  /** The newest so many, and all that are running. */
  listJobs: { jobs: View.JobSummary[]; total: number };
  /** The job, and its events after the given `seq`. Waits up to a few seconds for news from a running job. */
  followJob: { job: Job; events: Entry[] };
  cancelJob: void;
  readBlob: string;

  listCases: View.CaseRow[];
  summariseCases: View.CaseSummary[];
  readCase: View.CaseDetail;
  /** Adds a folder to the list. This and the next few answer with the case's folder. */
  openCase: string;
  newCase: string;
  copyCase: string;
  importExport: string;
  /** Takes it off the list, and leaves its folder. */
  forgetCase: void;
  /** Only if the report still has this hash. */
  approveReport: void;
  startQualification: string;

  listCaseFiles: View.CaseFiles;
  /** Where the file is kept. */
  removeCaseFile: string;
  makeScratch: void;
  capture: { file: string; changed: string[]; backup: string | null; updated: string[] };
  readText: View.Text;
  /** The new hash. Null, and nothing is written, if the file no longer has the given one. */
  writeText: string | null;

  listHosts: View.HostSummary[];
  /** Works out the host file and pins the tree. It runs none of the app. */
  pinHost: { name: string; notes: string[] };
  startBaseline: string;
  removeHost: RemovedHost;

  planRace: Omit<RacePlan, 'dir'>;
  startRace: string;
  saveTranscript: void;

  /** Newest first. */
  listEvaluations: EvaluationRow[];
  /** By its id, or by that of any of its jobs. */
  readEvaluation: Evaluation;
  /** This and the next two answer with the evaluation's id. */
  startEvaluation: string;
  resumeEvaluation: string;
  regradeEvaluation: string;
  probeFromAttempt: NewProbe;
  saveEvaluation: void;
  startFix: string;

  startHunt: string;
  /** Worst first. */
  listFindings: Finding[];
  readFindingCheck: string;
  markFixed: void;
  fileFindings: Filing;
  startRecheck: string;
  startFindingCase: string;
  readFindingsReport: FindingsReport;
  saveFindingsReport: void;
  startHarnessScore: string;

  /** Newest first. */
  listWalks: WalkRow[];
  startWalk: string;
  /** Null for a walk that the CLI started. */
  readWalkSettings: WalkSettings | null;
  readWalkSource: MarkedSource;
  listWalkedCases: WalkedCase[];
  decideCase: void;

  startDesign: string;
  startSpec: string;
  /** Takes the job that wrote it. */
  acceptSpec: Spec;
  startHarvest: string;
  startReport: string;
  startReproduction: string;
  resumeReproduction: string;

  /** Of one job, or of all. Of the settled entries it has only the newest. */
  readLedger: LedgerReport & { byLane: { lane: string; settledUsd: number; reservedUsd: number }[] };
  reconcile: void;
  saveLedger: void;

  readSettings: View.SettingsView;
  saveModel: void;
  removeModel: void;
  testModel: { ok: boolean; usd: number; reasons: { message: string }[] };
  setDayCap: void;
  setSandbox: void;
  savePublicKey: void;
  trustSigner: void;
  forgetSigner: void;

  exportCase: { dir: string; files: string[]; warnings: string[] };
  exportSet: { dir: string; tasks: { id: string; name: string }[]; warnings: string[] };
  writeSite: { index: string; cases: number; warnings: string[] };
  inspectExport: View.Inspection;
  startReplay: string;
  startGrade: string;
}

/** What the screens may ask of the lab. */
export type LabCalls = TimelineCalls & {
  [Name in keyof Answers]: (...args: z.infer<(typeof CallArguments)[Name]>) => Promise<Answers[Name]>;
};
