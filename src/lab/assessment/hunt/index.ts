export { fileFindings } from './findings/file.ts';
export { chosen, findingCode, markFixed, openFindings } from './findings/location.ts';
export { recheck } from './findings/recheck.ts';
export { spanText, writeFindingsReport } from './findings/report-page.ts';
export { reportOn } from './findings/report.ts';
export { caseFrom } from './findings/to-case.ts';
export { hunt } from './hunt.ts';
