import type { Check } from '../../contract/case.ts';
import type { CheckResult } from '../../contract/observations.ts';
import type { RunnerMessage } from '../../runner/protocol.cts';
import { MachineError } from '../base/errors.ts';
import { HOW_TO_GET_A_BROWSER } from '../machine/browser.ts';
import { CopyFailure, inPhase, type Bench } from '../copy/bench.ts';
import type { Copy } from '../copy/copy.ts';
import { lastLines } from '../sandbox/output.ts';
import type { Tree } from '../tree/tree.ts';
import { openRunner, type Runner } from './runner.ts';

/** The checks that the files declare. Throws `test_not_run` if they do not load. */
export async function listChecks(bench: Bench, checks: Tree): Promise<Pick<Check, 'id' | 'title'>[]> {
  const runner = await openRunner(bench, checks);
  try {
    for (;;) {
      const message = await nextOrFail(runner);
      if (message.type === 'checks' && message.checks.length) return message.checks;
    }
  } finally {
    await runner.close();
  }
}

export interface Rounds {
  files: Tree;
  /** How many checks make a round whole. */
  checks: number;
  count: number;
  /** Stops after the first round in which a check does not pass. Any run stops after a timeout. */
  untilFailure?: boolean;
}

/** Runs rounds of the checks on a copy, each on a newly started app, and adds each to `results` as it ends. */
export async function runRounds(copy: Copy, rounds: Rounds, results: CheckResult[][]): Promise<void> {
  const perRunner = copy.bench.cold ? 1 : rounds.count;
  const ends = ({ outcome }: CheckResult) =>
    outcome === 'timedOut' || (rounds.untilFailure && outcome !== 'passed');
  const goesOn = () => results.length < rounds.count && !results.at(-1)?.some(ends);
  while (goesOn()) {
    const runner = await openRunner(copy.bench, rounds.files, {
      beside: copy.sandbox,
      appPort: copy.port,
      rounds: perRunner,
    });
    try {
      const next = inOrder(runner);
      for (let round = 1; round <= perRunner && goesOn(); round++) {
        results.push(await runRound(copy, runner, () => next(round), rounds.checks, results.length + 1));
      }
    } finally {
      await runner.close();
    }
  }
}

type RoundMessage = Extract<RunnerMessage, { round: number }>;

async function runRound(
  copy: Copy,
  runner: Runner,
  next: () => Promise<RoundMessage>,
  checks: number,
  round: number,
): Promise<CheckResult[]> {
  const { job } = copy.bench;
  // The app starts while the runner loads.
  await copy.reset();
  await copy.start({ round });
  let message = await next();

  return inPhase(copy.bench, { copy: copy.id, phase: 'round', round }, async (log) => {
    log(() => copy.app?.output() ?? Buffer.alloc(0));
    const results: CheckResult[] = [];
    for (; ; message = await next()) {
      if (message.type === 'round') {
        runner.proceed();
        continue;
      }
      const { id, outcome, errors, exchanges, ms } = message;
      const launch = errors.find((error) => /browserType\.launch: /.test(error.message));
      if (launch) throw noBrowser(copy.bench, launch.message);
      const statuses = exchanges.map(({ reply }) => reply?.status ?? 0);
      results.push({
        id,
        outcome,
        errors,
        serverErrors: [...new Set(statuses.filter((status) => status >= 500))],
      });
      const traffic = exchanges.length ? await job.store.blobs.put(JSON.stringify(exchanges)) : undefined;
      job.emit({
        type: 'check_ran',
        copy: copy.id,
        round,
        check: id,
        outcome,
        ms,
        message: errors[0]?.message.slice(0, 4000),
        traffic,
      });
      if (results.length === checks) return results;
    }
  });
}

const noBrowser = ({ backend }: Bench, message: string) =>
  new MachineError(
    backend.hasBrowser
      ? `The browser does not start. Set BUGWALK_BROWSER to one that does.${lastLines(message)}`
      : `A check needs a browser, and there is none. ${HOW_TO_GET_A_BROWSER}`,
  );

/** Gives the runner's messages round by round. Its request for the next round may overtake a result. */
function inOrder(runner: Runner): (round: number) => Promise<RoundMessage> {
  const early: RoundMessage[] = [];
  return async (round) => {
    const waiting = early.findIndex((message) => message.round === round);
    if (waiting >= 0) return early.splice(waiting, 1)[0] as RoundMessage;
    for (;;) {
      const message = await nextOrFail(runner);
      if (message.type === 'checks') continue;
      if (message.round === round) return message;
      early.push(message);
    }
  };
}

async function nextOrFail(runner: Runner): Promise<Exclude<RunnerMessage, { type: 'error' }>> {
  const message = await runner.next();
  if (message && message.type !== 'error') return message;
  throw new CopyFailure(
    'test_not_run',
    `The checks did not all run. Mend them so that Playwright loads and runs each one.${lastLines(message?.message ?? runner.output())}`,
  );
}
