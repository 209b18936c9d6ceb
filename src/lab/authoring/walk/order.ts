// Decides which survivors are searched next, and which bugs are combined in one case.
import { compareText, sha256 } from '../../core/index.ts';
import { overlap, type Site } from '../../source/index.ts';
import type { Candidates } from './candidates.ts';
import type { WitnessedBug } from './witness.ts';

/** The same on every machine, whatever its number of cores, so that a seed gives the same cases everywhere. */
export const WAVE_SIZE = 4;

/** Picks the sites whose shapes and files have been tried least. Postponed sites come after all others. */
export function leastTried(
  candidates: Candidates,
  left: Site[],
  seed: string,
  size: number,
  postponed = new Set<Site>(),
): Site[] {
  const usage = new Map<string, number>();
  const count = ({ shape, file }: { shape: string; file: string }, weight: number) => {
    usage.set(shape, (usage.get(shape) ?? 0) + 2 * weight);
    usage.set(file, (usage.get(file) ?? 0) + weight);
  };
  for (const each of candidates.all) {
    if (each.symptom) count(each, 3);
    else if (each.dropped && !['untidy', 'never_run', 'caught', 'unreached', 'untied'].includes(each.dropped))
      count(each, 1);
  }
  const fresh = left.filter((site) => !postponed.has(site));
  for (const site of left) if (postponed.has(site)) count(site, 1);
  const order = new Map((fresh.length ? fresh : left).map((site) => [site, sha256(`${seed} ${site.id}`)]));
  const cost = ({ shape, file }: Site) => (usage.get(shape) ?? 0) + (usage.get(file) ?? 0);
  const wave: Site[] = [];
  for (
    let next;
    wave.length < size &&
    ([next] = [...order].sort(([a, x], [b, y]) => cost(a) - cost(b) || compareText(x, y))) &&
    next;
  ) {
    wave.push(next[0]);
    order.delete(next[0]);
    count(next[0], 3);
  }
  return wave;
}

/** Returns full groups of `size` bugs. The bugs of a group are all in different files. */
export function groupsAcrossFiles(bugs: WitnessedBug[], size: number): [WitnessedBug, ...WitnessedBug[]][] {
  const groups: [WitnessedBug, ...WitnessedBug[]][] = [];
  for (const bug of bugs) {
    const open = groups.find(
      (group) => group.length < size && group.every(({ site }) => site.file !== bug.site.file),
    );
    if (open) open.push(bug);
    else groups.push([bug]);
  }
  return groups.filter((group) => group.length === size);
}

/** Returns the bug closest to the group's first bug that overlaps none of the group's sites. */
export function nearestOtherBug(
  found: WitnessedBug[],
  group: [WitnessedBug, ...WitnessedBug[]],
): WitnessedBug | undefined {
  const { file, line } = group[0].site;
  const distance = ({ site }: WitnessedBug) => (site.file === file ? Math.abs(site.line - line) : 1e6);
  const isApart = ({ site }: WitnessedBug) => !group.some((each) => overlap(each.site, site));
  return found.filter(isApart).sort((a, b) => distance(a) - distance(b))[0];
}
