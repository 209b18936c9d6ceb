export { attemptedTasks, readDifficulty } from './difficulty.ts';
export { evaluate, regradeEvaluation, resumeEvaluation } from './evaluate.ts';
export { evaluationCsv, TABLES, writeEvaluation } from './files.ts';
export { probeFrom } from './probe.ts';
export { jobOfLane } from './records.ts';
export { listEvaluations, readEvaluation } from './results.ts';
export type { EvaluateOptions } from './run.ts';
