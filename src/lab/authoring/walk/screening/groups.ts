// Ways to divide sites into groups that are switched on together.

export const halves = (sites: number[]): [number[], number[]] => [
  sites.slice(0, sites.length >> 1),
  sites.slice(sites.length >> 1),
];

/**
 * A few groups such that, of any two sites, each is in some group without the other. Each site is in a different half of
 * the groups, so 8 groups serve 70 sites.
 */
export function separatingGroups(sites: number[]): number[][] {
  if (sites.length < 2) return [];
  for (let count = 2; ; count++) {
    const masks = Array.from({ length: 2 ** count }, (_, mask) => mask).filter(
      (mask) => mask.toString(2).replaceAll('0', '').length === count >> 1,
    );
    if (masks.length >= sites.length)
      return Array.from({ length: count }, (_, bit) =>
        sites.filter((_, at) => (masks[at] ?? 0) & (1 << bit)),
      );
  }
}
