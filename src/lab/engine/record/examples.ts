import type { Tree } from '../../core/index.ts';
import { recordedSteps, renumbered } from '../../source/index.ts';
import type { Bench } from '../copy/bench.ts';
import { isAsset, observe, type ObserveOptions } from '../executor/observe.ts';
import type { ScopeInputs } from './scenarios/scope.ts';

/** Runs a case's checks on its fixed code, and returns each check's requests as a script. */
export async function requestsOfChecks(
  bench: Bench,
  checks: Tree,
  fixed: Tree,
  options: ObserveOptions,
): Promise<Pick<ScopeInputs, 'witnesses' | 'controls'>> {
  const copy = { id: 'reading checks', state: 'fixed', tree: fixed, rounds: 1, suite: false } as const;
  const observed = await observe(bench, checks, [copy], options);
  const scripts = (detects: boolean) =>
    observed
      .filter((check) => options.detects(check) === detects)
      .map(({ traffic }) => renumbered(recordedSteps(traffic.filter((exchange) => !isAsset(exchange)))))
      .filter(({ length }) => length);
  return { witnesses: scripts(true), controls: scripts(false) };
}
