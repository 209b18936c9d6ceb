// Describes how far a walk's requests got, for the terminal and the screens. The screens import this file, so it has no
// schemas.

/** Why no request to a route succeeded. */
export const UNREACHED = {
  login: 'needs a login',
  forbidden: 'needs more rights',
  input: 'refuses the input',
  not_found: 'finds nothing',
  error: 'fails',
  rate_limit: 'is rate limited',
  not_sent: 'was not tried',
} as const;

/** Why a recorded request gets another status from the started app. */
export const UNREPLAYED = {
  login: 'its token, cookie or account was made inside the test',
  forbidden: 'its user or its rights were made inside the test',
  input: 'it rests on data or settings that only the test has',
  not_found: 'its data, or its route, was made inside the test',
  error: 'the started app fails on it',
  rate_limit: 'a rate limit turned it away',
  state: 'the test set the app up to answer otherwise',
} as const;

export function routesLine({ declared = [] }: { declared?: { why?: string }[] }): string {
  return `Reached ${declared.filter(({ why }) => !why).length} of ${declared.length} route${declared.length === 1 ? '' : 's'}`;
}
