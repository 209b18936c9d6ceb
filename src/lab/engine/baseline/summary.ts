import { testId, type Baseline, type TestName } from '../../../contract/host.ts';
import type { SuiteRun } from '../../../contract/observations.ts';
import { compareText } from '../../core/index.ts';
import { fails } from '../suite/judge.ts';
import { withSteadyNames } from '../suite/titles.ts';

/** Sorts the tests of some clean runs into those that always passed and those set aside. */
export function summariseRuns(
  runs: SuiteRun[],
): Pick<Baseline, 'passed' | 'setAside' | 'faults' | 'rewritten'> {
  const seen = new Map<string, { name: TestName; passes: number; failures: number }>();
  for (const result of withSteadyNames(runs).flatMap((run) => run.tests)) {
    const { suite, file, path, title, occurrence } = result;
    const tally = seen.get(testId(result)) ?? {
      name: { suite, file, path, title, occurrence },
      passes: 0,
      failures: 0,
    };
    tally.passes += Number(result.outcome === 'passed');
    tally.failures += Number(fails(result));
    seen.set(testId(result), tally);
  }
  const tests = [...seen].sort(([a], [b]) => compareText(a, b)).map(([, tally]) => tally);
  return {
    passed: tests.filter(({ passes }) => passes === runs.length).map(({ name }) => name),
    setAside: tests
      .filter(({ passes }) => passes < runs.length)
      .map(({ name, passes, failures }) => ({
        ...name,
        why: passes ? 'flickers' : failures ? 'fails' : 'skipped',
      })),
    faults: [...new Set(runs.flatMap((run) => run.faults))].sort(compareText),
    rewritten: [...new Set(runs.flatMap((run) => run.rewritten ?? []))].sort(compareText),
  };
}
