import type { SiteGuard } from '../../../runner/protocol.cts';
import type { SiteValues } from './mutant-copy.ts';

const MOST_VALUES = 12;
const MOST_TRIALS = 5;

/**
 * Conditions under which a site's right code makes a stub and a partial fix. `seen` has the values at the site for
 * each check that the bug fails, the reported one first. `trial` answers which of those checks a guard mends.
 */
export async function findGuards(
  seen: SiteValues[],
  trial: (guard: SiteGuard) => Promise<boolean[]>,
): Promise<{ stub: SiteGuard; partial: SiteGuard } | undefined> {
  const tried = new Set<string>();

  /** The guard that comes closest to mending just these checks. It mends the first of them, and never all checks. */
  async function mending(wanted: number[], other?: SiteGuard): Promise<SiteGuard | undefined> {
    const guards = [...(seen[wanted[0] ?? 0]?.keys() ?? [])].flatMap((expression) => {
      const values = [...new Set(wanted.flatMap((index) => seen[index]?.get(expression) ?? []))];
      const covered = seen.filter((each) =>
        each.get(expression)?.every((value) => values.includes(value)),
      ).length;
      const cost = 100 * covered + 5 * values.length + expression.length / 10;
      return values.length <= MOST_VALUES && covered < seen.length
        ? [{ guard: { expression, values }, cost }]
        : [];
    });
    let best: { guard: SiteGuard; extra: number } | undefined;
    for (const { guard } of guards.sort((a, b) => a.cost - b.cost).slice(0, MOST_TRIALS)) {
      if (JSON.stringify(guard) === JSON.stringify(other) || tried.has(JSON.stringify([guard, wanted[0]])))
        continue;
      tried.add(JSON.stringify([guard, wanted[0]]));
      const mended = await trial(guard);
      if (!mended[wanted[0] ?? 0] || mended.every(Boolean)) continue;
      const extra = mended.filter((is, index) => is !== wanted.includes(index)).length;
      if (extra < (best?.extra ?? Infinity)) best = { guard, extra };
      if (!extra) break;
    }
    return best?.guard;
  }

  const stub = await mending([0]);
  if (!stub) return undefined;
  const others = [...seen.keys()].slice(1);
  for (const wanted of [...others.map((index) => [0, index]), ...others.map((index) => [index])]) {
    const partial = await mending(wanted, stub);
    if (partial) return { stub, partial };
  }
  return undefined;
}
