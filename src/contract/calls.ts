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
/** The user has agreed to overwrite what is at the path. */
const replace = z.boolean().optional();
const sandbox = z.enum(['local', 'docker']);
const usd = z.number().min(0).max(100_000);
/** Left loose here: the lab validates these with their own schemas, which give readable error messages. */
const fields = z.record(text, z.unknown());

/** Identifies a text that the screens can edit. */
export const Editable = z.union([
  z.strictObject({ case: path, path }),
  z.strictObject({ host: text }),
  /** The id of the job that wrote the spec. */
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
      fresh: z.boolean().optional(),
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

/**
 * The result of each call. A case is identified by its folder. A call that starts a job returns the job's id as soon as
 * there is one.
 */
interface Results {
  examine: View.Diagnosis[];
  hasEngine: boolean;
  /** Whether a browser is now available. */
  getBrowser: boolean;

  /** The requested number of newest jobs, and all running ones. */
  listJobs: { jobs: View.JobSummary[]; total: number };
  /** The job, and its events after the given `seq`. For a running job, waits up to a few seconds for new events. */
  followJob: { job: Job; events: Entry[] };
  cancelJob: void;
  readBlob: string;

  listCases: View.CaseRow[];
  summariseCases: View.CaseSummary[];
  readCase: View.CaseDetail;
  /** Adds a folder to the list of cases. This call and the next three return the case's folder. */
  openCase: string;
  newCase: string;
  copyCase: string;
  importExport: string;
  /** Removes the case from the list, without deleting its folder. */
  forgetCase: void;
  /** Approves the report only if it still has this hash. */
  approveReport: void;
  startQualification: string;

  listCaseFiles: View.CaseFiles;
  /** The path of the removed file's backup. */
  removeCaseFile: string;
  makeScratch: void;
  capture: { file: string; changed: string[]; backup: string | null; updated: string[] };
  readText: View.Text;
  /** The new hash. If the file no longer has the given hash, nothing is written and the result is null. */
  writeText: string | null;

  listHosts: View.HostSummary[];
  /** Detects the host file and pins the tree, without running any of the app. */
  pinHost: { name: string; notes: string[] };
  startBaseline: string;
  removeHost: RemovedHost;

  planRace: Omit<RacePlan, 'dir'>;
  startRace: string;
  saveTranscript: void;

  /** Newest first. */
  listEvaluations: EvaluationRow[];
  /** Takes the evaluation's id, or the id of any of its jobs. */
  readEvaluation: Evaluation;
  /** This call and the next two return the evaluation's id. */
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
  /** Takes the id of the job that wrote the spec. */
  acceptSpec: Spec;
  startHarvest: string;
  startReport: string;
  startReproduction: string;
  resumeReproduction: string;

  /** The ledger of one job, or of all jobs. Only the newest settled entries are listed. */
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

/** The calls that the screens can make to the lab. */
export type LabCalls = TimelineCalls & {
  [Name in keyof Results]: (...args: z.infer<(typeof CallArguments)[Name]>) => Promise<Results[Name]>;
};
