// What a site's code, and the requests that reach it, say about where to look for its bug.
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

/** Of the routes whose named inputs are changed. */
const MOST_AIMED = 3;
const CONTEXT_LINES = 12;

interface Aim {
  names: string[];
  lengths: number[];
}

/** The site's own lines count twice. A file's constants are often its limits. */
export function wordsAround({ line, endLine }: Site, text: string): Words {
  const lines = text.split('\n');
  const around = lines.slice(Math.max(0, line - CONTEXT_LINES), endLine + CONTEXT_LINES);
  const constants = lines.filter((each) => /^(export )?const [A-Z_]+ =/.test(each));
  return wordsIn([...lines.slice(line - 1, endLine), ...around, ...constants].join('\n'));
}

/** The inputs and lengths that the site's own lines or its function name. A site at load has `tied` inputs instead. */
export function aimOf({ line, endLine, function: own = '' }: Site, text: string, tied?: string[]): Aim {
  const code = text
    .split('\n')
    .slice(line - 1, endLine)
    .join(' ');
  return {
    names: tied ?? [own, ...(code.match(/\w+/g) ?? [])],
    lengths: /length/i.test(code) ? (code.match(/\b\d{1,3}\b/g) ?? []).map(Number) : [],
  };
}

/** Changes to those inputs, in one lead of each route that reaches the site. */
export function aimedScripts(
  varier: InputMutator,
  site: number,
  { names, lengths }: Aim,
  leads: Lead[],
): Script[] {
  const byRoute = new Map<string, Script[]>();
  for (const lead of leads.filter(({ status }) => status < 400)) {
    const route = routeReaching(site, lead);
    if (byRoute.has(route) || byRoute.size >= MOST_AIMED) continue;
    const aimed = varier.aimedAt(lead.script, lead.reach.get(site) ?? [], names, lengths);
    if (aimed.length) byRoute.set(route, aimed);
  }
  return [...byRoute.values()].flat();
}

const routeReaching = (site: number, { script, reach }: Lead) =>
  routeOf(script.find(({ id }) => id === reach.get(site)?.at(-1)) as Step);

/** Each route that reaches the site gets a like share. */
export function pickLead(leads: Lead[], site: number, random: Random): Lead {
  const route = random.pick([...new Set(leads.map((lead) => routeReaching(site, lead)))]);
  const own = leads.filter((lead) => routeReaching(site, lead) === route);
  const sound = own.filter(({ status }) => status < 400);
  return random.pickAmong(own, sound, sound, sound) as Lead;
}
