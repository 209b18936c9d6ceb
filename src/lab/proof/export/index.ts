export {
  admissionOf,
  approveReport,
  checkOut,
  exportCase,
  luckOf,
  reportText,
  type CurrentCase,
  type Exported,
} from './export.ts';
export { exportSet, holdsMany, type ExportedSet } from './formats/export.ts';
export { readHarborJob, type HarborTrial } from './formats/harbor-results.ts';
export { importExport } from './import.ts';
export { recordOrigin, type StoreWithSpend } from './origin.ts';
export { replay } from './replay.ts';
export { taskId, tasksOf, type Task, type TaskOptions } from './tasks.ts';
export { keepWording, wordingOf } from './wording.ts';
