export { reproduce } from './reproduce.ts';
export { resumeReproduction } from './resume.ts';
