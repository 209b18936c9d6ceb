import type { CheckResult } from '../../../contract/observations.ts';
import type { RoundOrder } from '../../../runner/protocol.cts';
import { HOW_TO_GET_A_BROWSER, MachineError } from '../../core/index.ts';
import { inPhase, type CopyBench } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import type { RoundRecording } from '../executor/protocol.ts';
import { lastLines } from '../sandbox/output.ts';
import { injectFault } from './inject-fault.ts';
import { keepRecordings } from './recordings.ts';
import type { ChecksRunner } from './runner.ts';

/** Returns the message that tells a runner where this copy listens. */
export const roundOrderFor = ({ port, services }: Copy, screenshots = false): RoundOrder => ({
  appPort: port,
  mailboxUrl: services.env.MAILBOX_URL,
  screenshots,
});

/** Runs the checks once, on a newly started app with reset data. */
export async function runRound(
  copy: Copy,
  runner: ChecksRunner,
  round: number,
): Promise<{ results: CheckResult[]; recording: RoundRecording }> {
  const { job } = copy.bench;
  runner.warmUp();
  await copy.reset();
  // An app that builds links or checks origins must know itself by the address that the checks use.
  const address = await runner.baseUrl(job.signal);
  // The network guard reads the second name, because an app may set the first to anything.
  const env = { BASE_URL: address, BUGWALK_BASE_URL: address };
  await copy.start({ round, env });

  const results: CheckResult[] = [];
  const recording: RoundRecording = { checks: [] };
  async function runChecks(log: (output: () => Buffer) => void): Promise<void> {
    log(() => copy.app?.output() ?? Buffer.alloc(0));
    // Checks can read this message, so nothing in it may depend on which copy this is.
    const order = roundOrderFor(copy, round === 1);
    const ran = runner.round(order, job.signal, (fault) => injectFault(copy, fault, env));
    for await (const result of ran) {
      const { id, outcome, errors, serverErrors, ms } = result;
      const launch = errors.find(
        (error) => error.message.includes('browserType.launch: ') && !error.assertion,
      );
      if (launch) throw noBrowser(copy.bench, launch.message);

      const recorded = await keepRecordings(job.store, runner.sandbox, result);
      results.push({ id, outcome, errors, serverErrors });
      recording.checks.push({ id, ms, ...recorded });
      job.emit({
        type: 'check_ran',
        copy: copy.id,
        round,
        check: id,
        outcome,
        ms,
        message: errors[0]?.message.slice(0, 4000),
        ...recorded,
      });
    }
  }
  await inPhase(copy.bench, { copy: copy.id, phase: 'round', round }, runChecks, ({ log }) => {
    recording.log = log;
  });
  return { results, recording };
}

const noBrowser = ({ backend }: CopyBench, message: string) =>
  new MachineError(
    backend.hasBrowser
      ? `The browser does not start. Set BUGWALK_BROWSER to one that does.${lastLines(message)}`
      : `A check needs a browser, and there is none. ${HOW_TO_GET_A_BROWSER}`,
  );
