// Admitting a case: one job that is bound to the case's bytes, proves them, and keeps the proof.
import type { Qualification } from '../../../contract/verdict.ts';
import {
  MachineFailure,
  runJudgingJob,
  Stopped,
  type JobOptions,
  type Lab,
  type RunningJob,
} from '../../core/index.ts';
import type { Case, Host } from '../../source/index.ts';
import { bindJob, keepProof } from './history.ts';
import { prove, qualificationFor, type Proved, type ProveOptions } from './prove.ts';

export interface AdmissionRequest extends Omit<ProveOptions, 'trace'> {
  /** The case's folder, which need not exist yet. */
  dir: string;
  host: Host;
  kase: Case;
  /** Called once the job is bound, before anything runs. */
  onBound?: (job: RunningJob) => void;
}

/** Qualifies a case as a job of its own. A failure of the machine, such as a lost container, gives `incomplete`. */
export async function admitCase(lab: Lab, request: AdmissionRequest, options: JobOptions): Promise<Proved> {
  const { dir, host, kase, profile } = request;
  let proved: Proved | undefined;
  const verdictForMachineFailure = ({ code, message }: MachineFailure, job: RunningJob): Qualification =>
    qualificationFor(job, profile, [{ code, message }]);
  const about = { kind: 'qualify', subject: dir } as const;
  const result = await runJudgingJob(lab, about, options, verdictForMachineFailure, async (job) => {
    await bindJob(lab, job.id, kase, host, profile);
    request.onBound?.(job);
    proved = await prove(job, host, kase, request);
    if (proved.proof) await keepProof(lab, job.id, proved.proof);
    return proved.result;
  });
  return proved?.result === result ? proved : { result };
}

export interface UnattendedOptions extends Pick<JobOptions, 'onStart'> {
  /** The signal of the job that asks for the admission. */
  signal: AbortSignal;
  /** Names more results that may be the machine's fault, beside a timeout. */
  isWorthRetry?: (proved: Proved) => boolean;
}

/**
 * Admits a case for a job that has nobody to "qualify again", as a timeout's message asks: a timeout gets one more
 * admission. A stop or a failure of the machine says nothing about the case, so it is thrown to end that job.
 */
export async function admitUnattended(
  lab: Lab,
  request: AdmissionRequest,
  { signal, onStart, isWorthRetry }: UnattendedOptions,
): Promise<Proved> {
  async function attempt(): Promise<Proved> {
    const proved = await admitCase(lab, request, { signal, onStart });
    signal.throwIfAborted();
    for (const { code, message } of proved.result.reasons) {
      if (code === 'cancelled' || code === 'interrupted') throw new Stopped(code);
      if (code === 'machine_fault') throw new MachineFailure(message);
    }
    return proved;
  }
  const first = await attempt();
  return first.result.reasons[0]?.code === 'timeout' || isWorthRetry?.(first) ? attempt() : first;
}
