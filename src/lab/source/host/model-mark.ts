// Code that a model wrote is untrusted. A comment in the file marks it, so the mark follows the file when it is moved.
// Removing the mark from a host file changes neither the host's id nor its baseline.
const MARK = /^\uFEFF?# Written by a model\b/m;

export const hasModelsMark = (text: string): boolean => MARK.test(text);

/** Marks a host file. The user can remove the mark after reading the file. */
export const markedAsModels = (text: string, model: string): string =>
  `# Written by a model (${model}). Read its commands, then delete this line to trust them as your own.\n\n` +
  text.replace(new RegExp(`${MARK.source}.*\\s*`, 'gm'), '');

/** A line for a case.yaml, or for the top of a patch, where git skips it. */
export const MODELS_CODE = '# Written by a model, so it runs only in Docker or with --sandbox local.\n';

export const markedPatch = (patch: Buffer): Buffer => Buffer.concat([Buffer.from(MODELS_CODE), patch]);
