export { scoreHarnesses } from './harness.ts';
export { adviceOn } from './summary.ts';
