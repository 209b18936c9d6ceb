export { cleanPasted, readPasted } from './pasted.ts';
export { Redactor } from './redact.ts';
export { reproduce } from './reproduce.ts';
export { resumeReproduction } from './resume.ts';
export { FIXED_HOST, withFix } from './with-fix.ts';
