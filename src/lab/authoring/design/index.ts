export { design, type DesignOptions } from './ideas.ts';
export { acceptSpec, draftSpec, readDesign, requireNewFile } from './spec.ts';
