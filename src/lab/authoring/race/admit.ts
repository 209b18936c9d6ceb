import type { Profile } from '../../../contract/verdict.ts';
import { LaneEnded } from '../../agents/index.ts';
import type { Lab } from '../../core/index.ts';
import type { SandboxChoice } from '../../engine/index.ts';
import { admitUnattended, type Proved } from '../../proof/index.ts';
import type { Case } from '../../source/index.ts';
import type { LaneContext } from './lane.ts';

export interface Admitter {
  lab: Lab;
  sandbox: SandboxChoice;
  jobs?: number;
}

/** Qualifies a try as a job of its own, just as `qualify` would. What may be the machine's fault gets a second run. */
export async function admit(
  { lab, sandbox, jobs }: Admitter,
  { bench }: LaneContext,
  {
    kase,
    dir,
    profile,
    onStart,
  }: { kase: Case; dir: string; profile: Profile; onStart: (job: string) => void },
): Promise<Proved> {
  const { job, host, baseline, openExecutor } = bench;
  const proved = await admitUnattended(
    lab,
    { dir, host, kase, profile, sandbox, jobs, baseline, openExecutor },
    { signal: job.signal, onStart, isWorthRetry: (first) => hostFault(first) !== undefined },
  );
  const ofHost = hostFault(proved);
  if (ofHost)
    throw new LaneEnded(
      'lab_fault',
      `The host fails without the bug, which is no fault of the lane's. ${ofHost}`,
    );
  return proved;
}

/** In a race the fixed code is the clean code, and the author has no say in how it installs, starts or passes its suite. */
function hostFault({ result, ran = [] }: Proved): string | undefined {
  const ownCopies = ran.filter(({ spec }) => spec.state === 'clean' || spec.state === 'fixed');
  const failure = ownCopies.find(({ failure, suite, spec, rounds }) => {
    // The suite runs after the rounds, in which the author's checks may have caused the failure.
    const isSuitesTurn = spec.suite && !suite && rounds.length >= spec.rounds;
    return failure && (failure.code.endsWith('_failed') || isSuitesTurn);
  })?.failure;
  const ofSuite = result.reasons.find(({ code }) =>
    ['install_failed', 'no_tests_ran', 'suite_fails_without_bug'].includes(code),
  );
  return result.verdict === 'qualified' ? undefined : (ofSuite ?? failure)?.message;
}
