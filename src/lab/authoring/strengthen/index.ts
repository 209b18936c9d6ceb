export { strengthen } from './strengthen.ts';
