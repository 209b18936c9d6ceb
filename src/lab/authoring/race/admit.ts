import type { Entry } from '../../../contract/events.ts';
import type { Profile } from '../../../contract/verdict.ts';
import { LaneEnded } from '../../agents/index.ts';
import { runJob, type Lab } from '../../core/index.ts';
import type { SandboxChoice } from '../../engine/index.ts';
import { bindJob, keepProof, prove, type Proved } from '../../proof/index.ts';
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
): Promise<Proved & { entries: Entry[] }> {
  const { host, baseline } = bench;
  const { signal } = bench.job;
  for (let isSecond = false; ; isSecond = true) {
    const entries: Entry[] = [];
    let proved: Proved | undefined;
    const options = { signal, onStart, onEntry: (entry: Entry) => entries.push(entry) };
    const result = await runJob(lab, { kind: 'qualify', subject: dir }, options, async (job) => {
      await bindJob(lab, job.id, kase, host, profile);
      proved = await prove(job, host, kase, { profile, sandbox, jobs, baseline });
      if (proved.proof) await keepProof(lab, job.id, proved.proof);
      return proved.result;
    });
    signal.throwIfAborted();

    const stopped = result.reasons.find(({ code }) => code === 'cancelled' || code === 'interrupted');
    if (stopped)
      throw new LaneEnded(stopped.code === 'cancelled' ? 'cancelled' : 'interrupted', stopped.message);
    const ofHost = hostFault({ ...proved, result });
    if (ofHost && isSecond)
      throw new LaneEnded(
        'lab_fault',
        `The host fails without the bug, which is no fault of the lane's. ${ofHost}`,
      );
    if (isSecond || !(ofHost || result.reasons[0]?.code === 'timeout')) return { ...proved, result, entries };
  }
}

/** In a race the fixed code is the clean code, and the author has no say in how it installs, starts or passes its suite. */
function hostFault({ result, ran = [] }: Proved): string | undefined {
  const ownCopies = ran.filter(({ spec }) => spec.state === 'clean' || spec.state === 'fixed');
  const failure = ownCopies.find(
    ({ failure, suite, spec }) => failure && (failure.code.endsWith('_failed') || (spec.suite && !suite)),
  )?.failure;
  const ofSuite = result.reasons.find(({ code }) =>
    ['install_failed', 'no_tests_ran', 'suite_fails_without_bug'].includes(code),
  );
  return result.verdict === 'qualified' ? undefined : (ofSuite ?? failure)?.message;
}
