// How the lab reports that a write would overwrite the user's files. The screens receive only an error's message, so
// they recognise this error by its text.

export const HOW_TO_REPLACE = 'Choose another place, or pass --replace.';

/** If the message is such an error, returns the part that says what would be overwritten. */
export const obstacleIn = (message: string): string | undefined =>
  message.endsWith(HOW_TO_REPLACE) ? message.slice(0, -HOW_TO_REPLACE.length).trim() : undefined;
