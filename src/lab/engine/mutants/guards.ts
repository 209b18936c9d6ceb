import type { SiteGuard } from '../../../runner/protocol.cts';
import type { SiteValues } from './site-headers.ts';

const MAX_VALUES = 12;
const MAX_TRIALS = 5;

/**
 * Finds the conditions under which running a site's right code makes a stub and a partial fix. `seen` has the values at
 * the site for each check that the bug fails, the reported one first. `trial` returns which of those checks a guard mends.
 */
export async function findGuards(
  seen: SiteValues[],
  trial: (guard: SiteGuard) => Promise<boolean[]>,
): Promise<{ stub: SiteGuard; partial: SiteGuard } | undefined> {
  const tried = new Set<string>();

  /**
   * Finds the guard that comes closest to mending only these checks. It must mend the first of them, and must not
   * mend all checks.
   */
  async function bestGuardFor(checksToMend: number[], excluded?: SiteGuard): Promise<SiteGuard | undefined> {
    const guards = [...(seen[checksToMend[0] ?? 0]?.keys() ?? [])].flatMap((expression) => {
      const values = [...new Set(checksToMend.flatMap((index) => seen[index]?.get(expression) ?? []))];
      const covered = seen.filter((each) =>
        each.get(expression)?.every((value) => values.includes(value)),
      ).length;
      const cost = 100 * covered + 5 * values.length + expression.length / 10;
      return values.length <= MAX_VALUES && covered < seen.length
        ? [{ guard: { expression, values }, cost }]
        : [];
    });
    let best: { guard: SiteGuard; mismatches: number } | undefined;
    for (const { guard } of guards.sort((a, b) => a.cost - b.cost).slice(0, MAX_TRIALS)) {
      if (
        JSON.stringify(guard) === JSON.stringify(excluded) ||
        tried.has(JSON.stringify([guard, checksToMend[0]]))
      )
        continue;
      tried.add(JSON.stringify([guard, checksToMend[0]]));
      const mended = await trial(guard);
      if (!mended[checksToMend[0] ?? 0] || mended.every(Boolean)) continue;
      const mismatches = mended.filter((is, index) => is !== checksToMend.includes(index)).length;
      if (mismatches < (best?.mismatches ?? Infinity)) best = { guard, mismatches };
      if (!mismatches) break;
    }
    return best?.guard;
  }

  const stub = await bestGuardFor([0]);
  if (!stub) return undefined;
  const others = [...seen.keys()].slice(1);
  for (const checksToMend of [...others.map((index) => [0, index]), ...others.map((index) => [index])]) {
    const partial = await bestGuardFor(checksToMend, stub);
    if (partial) return { stub, partial };
  }
  return undefined;
}
