// The headers with which a request turns a site on, and a reply tells what the sites did. src/runner/switches.cts is the app's side.
import { tryParseJson, type Answer, type Script, type Step } from '../../source/index.ts';

/** Makes the script's requests turn on these sites, or none. Other requests are not affected. */
export const switchedTo = (sites: number | number[] | 'none', script: Script): Script =>
  script.map((step) => ({ ...step, headers: { ...step.headers, 'x-bugwalk-on': String(sites) } }));

/** What `switchedTo` has given a step, if anything. */
export const sitesHeaderOf = (step: Step): unknown => step.headers['x-bugwalk-on'];

/** The sites that ran while the app made this reply. */
export const reachedBy = (answer?: Answer): number[] =>
  String(answer?.headers['x-bugwalk-reached'] ?? '')
    .split(',')
    .flatMap((each) => (each ? Number(each) : []));

/** Whether the process that made this reply has loaded the switches, with which its clock is moved. */
export const hasSwitches = (answer?: Answer): boolean => 'x-bugwalk-reached' in (answer?.headers ?? {});

/** The values that were seen at a site, by the code that reads them. */
export type SiteValues = Map<string, string[]>;

/**
 * Gives each set of values `undefined` for the fields that only the other sets have, since a guard can test for that
 * too.
 */
export function withAbsent(all: SiteValues[]): SiteValues[] {
  const absent = all.flatMap((seen) =>
    [...seen.keys()].map((code): [string, string[]] => [code, ['undefined']]),
  );
  return all.map((seen) => new Map([...absent, ...seen]));
}

/** Collects the values that these replies report for the watched site. */
export function seenIn(replies: Pick<Answer, 'headers'>[]): SiteValues {
  const seen: SiteValues = new Map();
  for (const { headers } of replies) {
    const entries =
      tryParseJson(Buffer.from(String(headers['x-bugwalk-values'] ?? ''), 'base64').toString()) ?? [];
    for (const [code, values] of entries as [string, string[]][])
      seen.set(code, [...new Set([...(seen.get(code) ?? []), ...values])]);
  }
  return seen;
}
