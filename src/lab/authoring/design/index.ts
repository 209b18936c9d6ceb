export { design } from './ideas.ts';
export { acceptSpec, draftSpec, readDesign, requireNewFile } from './spec.ts';
