export { harvest } from './harvest.ts';
