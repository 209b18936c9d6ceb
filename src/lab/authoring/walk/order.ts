// Which survivors come next, and which go together.
import { compareText, sha256 } from '../../core/index.ts';
import { overlap, type Site } from '../../source/index.ts';
import type { Candidates } from './candidates.ts';
import type { WitnessedBug } from './witness.ts';

/** Survivors are taken so many at a time on any machine, so that a seed gives the same cases on all. */
const WAVE = 4;

/** The survivors whose shapes and files have had the fewest turns. Those that were put off come after all others. */
export function nextWave(candidates: Candidates, sites: Site[], seed: string, putOff: Set<Site>): Site[] {
  const turns = new Map<string, number>();
  const count = ({ shape, file }: { shape: string; file: string }, weight: number) => {
    turns.set(shape, (turns.get(shape) ?? 0) + 2 * weight);
    turns.set(file, (turns.get(file) ?? 0) + weight);
  };
  for (const each of candidates.all) {
    if (each.symptom) count(each, 3);
    else if (each.dropped && !['untidy', 'never_run', 'caught', 'unreached', 'untied'].includes(each.dropped))
      count(each, 1);
  }
  // A site is still at `built` if its screening waits for a request that shows it.
  const left = [...candidates.at('survived', sites), ...candidates.at('built', sites)];
  const fresh = left.filter((site) => !putOff.has(site));
  for (const site of left) if (putOff.has(site)) count(site, 1);
  const order = new Map((fresh.length ? fresh : left).map((site) => [site, sha256(`${seed} ${site.id}`)]));
  const cost = ({ shape, file }: Site) => (turns.get(shape) ?? 0) + (turns.get(file) ?? 0);
  const wave: Site[] = [];
  for (
    let next;
    wave.length < WAVE &&
    ([next] = [...order].sort(([a, x], [b, y]) => cost(a) - cost(b) || compareText(x, y))) &&
    next;
  ) {
    wave.push(next[0]);
    order.delete(next[0]);
    count(next[0], 3);
  }
  return wave;
}

/** Groups of bugs in different files. */
export function groupsAcrossFiles(
  findings: WitnessedBug[],
  size: number,
): [WitnessedBug, ...WitnessedBug[]][] {
  const groups: [WitnessedBug, ...WitnessedBug[]][] = [];
  for (const finding of findings) {
    const open = groups.find(
      (group) => group.length < size && group.every(({ site }) => site.file !== finding.site.file),
    );
    if (open) open.push(finding);
    else groups.push([finding]);
  }
  return groups.filter((group) => group.length === size);
}

/** The bug closest to a group's that can be planted beside it. */
export function nearest(
  found: WitnessedBug[],
  group: [WitnessedBug, ...WitnessedBug[]],
): WitnessedBug | undefined {
  const { file, line } = group[0].site;
  const distance = ({ site }: WitnessedBug) => (site.file === file ? Math.abs(site.line - line) : 1e6);
  const isApart = ({ site }: WitnessedBug) => !group.some((each) => overlap(each.site, site));
  return found.filter(isApart).sort((a, b) => distance(a) - distance(b))[0];
}
