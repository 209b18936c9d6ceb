import {
  isWrite,
  keeping,
  lastRoute,
  routeOf,
  type Answer,
  type Script,
  type Step,
} from '../../source/index.ts';
import { reachedBy } from '../mutants/site-headers.ts';

/** A script that is known to work, and so a starting point for variations. Its last step is the request of interest. */
export interface Lead {
  script: Script;
  status: number;
  /** For each site, the ids of the steps that reach it. Steps that log in do not count. */
  reach: Map<number, number[]>;
}

/** Cuts a script down to one step, the writes before it, and similar earlier reads, which may have filled a cache. */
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

/** Picks at most `maxCount` items, evenly over their routes, and keeps their order. */
export function sampleByRoute<T extends { script: Script }>(items: T[], maxCount: number): T[] {
  const counts = new Map<string, number>();
  const ranked = items.map((item, index) => {
    const route = lastRoute(item.script);
    counts.set(route, (counts.get(route) ?? 0) + 1);
    return { item, index, rank: counts.get(route) ?? 0 };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, maxCount)
    .sort((a, b) => a.index - b.index)
    .map(({ item }) => item);
}
