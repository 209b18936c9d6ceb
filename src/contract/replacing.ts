// How the lab says that a write would replace something of the user's. Errors reach the screens as their message.

export const HOW_TO_REPLACE = 'Choose another place, or pass --replace.';

/** What stands in the way, if that is what the message says. */
export const obstacleIn = (message: string): string | undefined =>
  message.endsWith(HOW_TO_REPLACE) ? message.slice(0, -HOW_TO_REPLACE.length).trim() : undefined;
