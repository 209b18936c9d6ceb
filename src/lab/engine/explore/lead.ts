import { isWrite, keeping, routeOf, type Answer, type Script, type Step } from '../../source/index.ts';
import { reachedBy } from '../mutants/mutant-copy.ts';

/** A script whose last step is what it is about. */
export interface Lead {
  script: Script;
  status: number;
  /** The steps that reach each site. Those that log in do not count. */
  reach: Map<number, number[]>;
}

/** The writes before a step, and reads like it, which may have filled a cache. */
export function leadingTo(script: Script, index: number): Script {
  const last = script[index] as Step;
  const isAlike = (step: Step) =>
    JSON.stringify([step.path, step.query]) === JSON.stringify([last.path, last.query]);
  const isCached = (step: Step, at: number) =>
    script.slice(at, index).some(isWrite) && (isAlike(step) || routeOf(step) === routeOf(last));
  const upTo = script.slice(0, index + 1);
  return keeping(upTo, (step) => step === last || isWrite(step) || isCached(step, upTo.indexOf(step)));
}

export function leadOf(script: Script, answers: Answer[]): Lead {
  const reach = new Map<number, number[]>();
  for (const [index, { id, login }] of script.entries())
    for (const site of login ? [] : reachedBy(answers[index]))
      reach.set(site, [...(reach.get(site) ?? []), id]);
  return { script, status: answers[script.length - 1]?.status ?? 0, reach };
}

/** At most so many, in their order, and from every route alike. */
export function sampleByRoute<T extends { script: Script }>(items: T[], most: number): T[] {
  const counts = new Map<string, number>();
  const ranked = items.map((item, index) => {
    const route = routeOf(item.script.at(-1) as Step);
    counts.set(route, (counts.get(route) ?? 0) + 1);
    return { item, index, rank: counts.get(route) ?? 0 };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, most)
    .sort((a, b) => a.index - b.index)
    .map(({ item }) => item);
}
