export { writeCaseReport } from './report.ts';
