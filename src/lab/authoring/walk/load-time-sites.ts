// No request reaches code that runs once as the app loads, such as a schema. Such a site is tied to the requests that
// use it by the names of the fields that it describes.
import type { Explored } from '../../engine/index.ts';
import {
  field,
  findKinds,
  inputsOf,
  is,
  leavesOf,
  nameAt,
  nodeAround,
  routeOf,
  selfAndAncestors,
  sourceIn,
  textIn,
  type AppKnowledge,
  type Host,
  type Node,
  type Site,
  type Step,
} from '../../source/index.ts';

const propertyKey = (pair: Node) => field(pair, 'key')?.text().replace(/['"]/g, '') ?? '';

/**
 * Returns three groups of possible field names, most reliable first: the object keys that enclose the site, the keys
 * whose values use the site's variable, and the keys inside the site.
 */
function namesAround(site: Site, host: Host, code: string): string[][] {
  const source = sourceIn(host.tree, site.file);
  if (!source) return [];
  const node = nodeAround(source.root, site.start, site.end);
  const around = selfAndAncestors(node);
  const variable =
    field(
      around.findLast((each) => is(each, 'variable_declarator')),
      'name',
    )?.text() ?? '';
  const uses = /^\w+$/.test(variable)
    ? code.matchAll(new RegExp(`(\\w+)['"]?: *[^,:\\n]*\\b${variable}\\b`, 'g'))
    : [];
  return [
    around.filter((each) => is(each, 'pair')).map(propertyKey),
    [...uses].map(([, name = '']) => name),
    findKinds(node, 'pair').map(propertyKey),
  ];
}

/** The names of the inputs that a request has, or that its route is known to take. */
function inputNames(step: Step, { fields, parameters }: AppKnowledge): string[] {
  const known = [fields, parameters].flatMap((by) => [...(by.get(routeOf(step)) ?? [])]);
  return [
    ...inputsOf(step).flatMap(([[place, ...path]]) => (place === 'headers' ? [] : nameAt(path))),
    ...known.flatMap(([name, values]) => [name, ...leavesOf(values).map(([path]) => nameAt(path))]),
  ];
}

/**
 * Marks each lead that sends one of a site's fields as reaching that site. Returns the tied field names by site number.
 */
export function tieToRequests(
  sites: Map<number, Site>,
  host: Host,
  { leads, knowledge }: Pick<Explored, 'leads' | 'knowledge'>,
): Map<number, string[]> {
  const code = textIn(host.tree, (path) => host.scope.isSource(path));
  const steps = leads.flatMap((lead) =>
    lead.script.flatMap((step) =>
      step.login ? [] : { lead, id: step.id, names: inputNames(step, knowledge) },
    ),
  );
  const knownInputs = new Set(steps.flatMap(({ names }) => names));
  const ties = new Map<number, string[]>();
  for (const [number, site] of sites) {
    const tiedInputs = namesAround(site, host, code)
      .map((names) => [...new Set(names.filter((name) => name && knownInputs.has(name)))])
      .find((names) => names.length);
    if (!tiedInputs) continue;
    ties.set(number, tiedInputs);
    for (const { lead, id, names } of steps)
      if (names.some((name) => tiedInputs.includes(name)))
        lead.reach.set(number, [...(lead.reach.get(number) ?? []), id]);
  }
  return ties;
}
