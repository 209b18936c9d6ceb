export { approveReport, isReportApproved } from './approvals.ts';
export { admissionOf, checkOut, exportCase, luckOf, type CurrentCase, type Exported } from './export.ts';
export { exportSet, holdsMany, type ExportedSet } from './formats/export.ts';
export { readHarborJob, type HarborTrial } from './formats/harbor-results.ts';
export { importExport } from './import.ts';
export type { StoreWithSpend } from './origin.ts';
export { replay } from './replay.ts';
export { taskId, tasksOf, type Task, type TaskOptions } from './tasks.ts';
export { keepWording, reportText, wordingOf } from './wording.ts';
