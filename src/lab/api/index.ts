export { csvLines, HOW_TO_ADD, supplyKeys, testConnection } from '../agents/index.ts';
export {
  adviceOn,
  caseFrom,
  evaluationCsv,
  fileFindings,
  hunt,
  listEvaluations,
  probeFrom,
  recheck,
  regradeEvaluation,
  resumeEvaluation,
  runFixPipeline,
  scoreHarnesses,
  spanText,
  TABLES,
} from '../assessment/index.ts';
export {
  acceptSpec,
  addHostWithModel,
  draftSpec,
  harvest,
  readDesign,
  reproduce,
  requireNewFile,
  resumeReproduction,
  strengthen,
  walk,
  walkSeveral,
  writeCaseReport,
  type AddedWithModel,
  type HostWalk,
  type WalkOptions,
} from '../authoring/index.ts';
export {
  clipped,
  codeOf,
  expandHome,
  getBrowser,
  inMiB,
  InputError,
  isFolder,
  LIMITS,
  MachineError,
  messageOf,
  packagePath,
  plural,
  shellWord,
  someOf,
  Stopped,
  VERSION,
} from '../core/index.ts';
export {
  addHost,
  hostProblemText,
  isAboutPoorBaseline,
  lastLines,
  pinHost,
  removeHost,
  totalBytes,
  type AddedHost,
  type Evicted,
  type PinnedHost,
  type RunOptions,
} from '../engine/index.ts';
export {
  approveReport,
  grade,
  gradeMany,
  importExport,
  makeProbes,
  qualify,
  replay,
  verifyExport,
  writeSite,
  type Exported,
  type ExportedSet,
  type GradedFix,
} from '../proof/index.ts';
export { newCase, readPasted, type Captured } from '../source/index.ts';
export { labCalls } from './calls.ts';
export { openLab, type OpenLab } from './lab.ts';
export { serveMcp } from './mcp/server.ts';
export { captureCaseEdit } from './operations/case-files.ts';
export { readCatalog } from './operations/case-summaries.ts';
export { cleanWorkspace } from './operations/clean.ts';
export { qualifyAndExport } from './operations/delivery.ts';
export { DEMO_CASE, runDemo, type DemoStep } from './operations/demo.ts';
export { designFromReports } from './operations/designs.ts';
export { examineMachine } from './operations/doctor.ts';
export { evaluateAndSave, readAndSaveEvaluation, type SavedEvaluation } from './operations/evaluations.ts';
export { exportCases } from './operations/exports.ts';
export { listFindings, markFindingsFixed, readFinding, reportOnFindings } from './operations/findings.ts';
export { listAddedHosts } from './operations/host-list.ts';
export { readCurrentLedger, reconcileEntry, saveLedgerCsv } from './operations/ledger.ts';
export { listModels, saveModel } from './operations/models.ts';
export { dryRunRace, raceSpecFile } from './operations/races.ts';
export { repairWorkspace, type WorkspaceRepair } from './operations/repair.ts';
export { listShapes } from './operations/shapes.ts';
export { exportTranscript } from './operations/transcripts.ts';
export { answerCalls } from './serve/answer.ts';
export { serveScreens } from './serve/server.ts';
