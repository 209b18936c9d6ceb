// Copies that are only built or linted. They belong to no plan.
import { CopyFailure, type CopyBench } from '../copy/bench.ts';
import type { BuildInput } from '../copy/layers.ts';
import { lintCommands } from '../suite/lint.ts';
import type { LintRun } from './protocol.ts';
import { withExecutor } from './session.ts';

/** Builds a tree, and runs the host's lint and type checks if it has any. Throws a `CopyFailure` if it does not build. */
export async function buildAndLint(
  bench: CopyBench,
  id: string,
  source: BuildInput,
  jobs?: number,
): Promise<LintRun[]> {
  const { failure, lint = [] } = await withExecutor(bench, { jobs }, (session) =>
    session.run(bench, { ...source, id, rounds: 0, suite: false, lint: true }),
  );
  if (failure) throw new CopyFailure(failure.code, failure.message);
  return lint;
}

/** As `buildAndLint`, but builds nothing for a host that has no lint or type check. */
export const lintTree: typeof buildAndLint = (bench, ...rest) =>
  lintCommands(bench.host).length ? buildAndLint(bench, ...rest) : Promise.resolve([]);
