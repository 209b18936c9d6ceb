export {
  evaluate,
  evaluationCsv,
  jobOfLane,
  listEvaluations,
  probeFrom,
  attemptedTasks,
  readDifficulty,
  readEvaluation,
  regradeEvaluation,
  resumeEvaluation,
  TABLES,
  writeEvaluation,
  type EvaluateOptions,
} from './evaluate/index.ts';
export { adviceOn, scoreHarnesses } from './fuzz-harness/index.ts';
export {
  caseFrom,
  chosen,
  fileFindings,
  findingCode,
  hunt,
  markFixed,
  openFindings,
  recheck,
  reportOn,
  spanText,
  writeFindingsReport,
} from './hunt/index.ts';
export { runFixPipeline } from './solver/index.ts';
