// Focuses the search for witnesses, using the site's code and the requests that reach it.
import type { Lead } from '../../engine/index.ts';
import {
  routeOf,
  wordsIn,
  type InputMutator,
  type Random,
  type Script,
  type Site,
  type Step,
  type Words,
} from '../../source/index.ts';

/** The number of routes in which the targeted inputs are changed. */
const MAX_TARGETED_ROUTES = 3;
const CONTEXT_LINES = 12;

interface Targets {
  names: string[];
  lengths: number[];
}

export const codeAround = ({ line, endLine }: Site, text: string): string =>
  text
    .split('\n')
    .slice(Math.max(0, line - CONTEXT_LINES), endLine + CONTEXT_LINES)
    .join('\n');

/**
 * Collects the words in and around a site. The site's own lines count twice. The file's constants are included because
 * they are often limits.
 */
export function wordsAround(site: Site, text: string): Words {
  const lines = text.split('\n');
  const constants = lines.filter((each) => /^(export )?const [A-Z_]+ =/.test(each));
  return wordsIn(
    [...lines.slice(site.line - 1, site.endLine), codeAround(site, text), ...constants].join('\n'),
  );
}

/**
 * Returns the input names and lengths that the site's lines or its function name mention. For a site that runs at load
 * time, the names are `tiedInputs` instead.
 */
export function targetsOfSite(
  { line, endLine, function: own = '' }: Site,
  text: string,
  tiedInputs?: string[],
): Targets {
  const code = text
    .split('\n')
    .slice(line - 1, endLine)
    .join(' ');
  return {
    names: tiedInputs ?? [own, ...(code.match(/\w+/g) ?? [])],
    lengths: /length/i.test(code) ? (code.match(/\b\d{1,3}\b/g) ?? []).map(Number) : [],
  };
}

/** Returns scripts that change the targeted inputs, based on one lead for each route that reaches the site. */
export function targetedScripts(
  mutator: InputMutator,
  site: number,
  { names, lengths }: Targets,
  leads: Lead[],
): Script[] {
  const byRoute = new Map<string, Script[]>();
  for (const lead of leads.filter(({ status }) => status < 400)) {
    const route = routeReaching(site, lead);
    if (byRoute.has(route) || byRoute.size >= MAX_TARGETED_ROUTES) continue;
    const scripts = mutator.aimedAt(lead.script, lead.reach.get(site) ?? [], names, lengths);
    if (scripts.length) byRoute.set(route, scripts);
  }
  return [...byRoute.values()].flat();
}

const routeReaching = (site: number, { script, reach }: Lead) =>
  routeOf(script.find(({ id }) => id === reach.get(site)?.at(-1)) as Step);

/** Picks a random lead. Every route that reaches the site is equally likely, and successful leads are preferred. */
export function pickLead(leads: Lead[], site: number, random: Random): Lead {
  const route = random.pick([...new Set(leads.map((lead) => routeReaching(site, lead)))]);
  const own = leads.filter((lead) => routeReaching(site, lead) === route);
  const successful = own.filter(({ status }) => status < 400);
  return random.pickAmong(own, successful, successful, successful) as Lead;
}
