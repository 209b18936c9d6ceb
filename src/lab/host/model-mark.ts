// A host file that a model wrote holds someone else's commands, until the user has read it and removed the mark.
// The mark is a comment, so that removing it changes neither the host's id nor its baseline.
const MARK = /^\uFEFF?# Written by a model\b/m;

export const hasModelsMark = (text: string): boolean => MARK.test(text);

export const markedAsModels = (text: string, model: string): string =>
  `# Written by a model (${model}). Read its commands, then delete this line to trust them as your own.\n\n` +
  text.replace(new RegExp(`${MARK.source}.*\\s*`, 'gm'), '');
