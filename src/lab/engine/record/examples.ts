import type { Tree } from '../../core/index.ts';
import { recordedSteps, renumbered, type Script } from '../../source/index.ts';
import type { Bench } from '../copy/bench.ts';
import { isAsset, observe, type ObserveOptions } from '../executor/observe.ts';

/** Runs a case's checks on its fixed code. Returns each check's requests as a script, those that detect the bug first. */
export async function requestsOfChecks(
  bench: Bench,
  checks: Tree,
  fixed: Tree,
  options: ObserveOptions,
): Promise<Script[]> {
  const copy = { id: 'reading checks', state: 'fixed', tree: fixed, rounds: 1, suite: false } as const;
  return (await observe(bench, checks, [copy], options))
    .sort((a, b) => Number(options.detects(b)) - Number(options.detects(a)))
    .map(({ traffic }) => renumbered(recordedSteps(traffic.filter((exchange) => !isAsset(exchange)))))
    .filter(({ length }) => length);
}
