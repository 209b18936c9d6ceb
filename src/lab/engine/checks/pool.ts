import { allEnded, type Tree } from '../../core/index.ts';
import type { CopyBench } from '../copy/bench.ts';
import { ChecksRunner } from './runner.ts';

/** Starting Playwright costs more than most rounds do, so copies reuse each other's runners, except in a cold run. */
export class RunnerPool {
  private readonly idle: ChecksRunner[] = [];

  constructor(
    private readonly bench: CopyBench,
    private readonly checks: Tree,
    /** About how many rounds one runner will serve. Playwright declares them all as it starts. */
    private readonly rounds: number,
  ) {}

  /** With `fresh`, the runner is one in which no check has run. */
  async use<T>(work: (runner: ChecksRunner) => Promise<T>, { fresh = false } = {}): Promise<T> {
    const { bench } = this;
    const runner = await this.take(fresh);
    let isReusable = false;
    try {
      const result = await work(runner);
      isReusable = !bench.cold;
      return result;
    } finally {
      if (isReusable) this.idle.push(runner);
      else await runner.sandbox.destroy();
    }
  }

  private async take(fresh: boolean): Promise<ChecksRunner> {
    const idle = this.idle.pop();
    if (idle && !(fresh && idle.isUsed)) return idle;
    await idle?.sandbox.destroy();
    return ChecksRunner.open(this.bench, this.checks, this.bench.cold ? 1 : this.rounds);
  }

  async close(): Promise<void> {
    await allEnded(this.idle.splice(0).map((runner) => runner.sandbox.destroy()));
  }
}

export async function withRunners<T>(
  bench: CopyBench,
  checks: Tree,
  rounds: number,
  work: (runners: RunnerPool) => Promise<T>,
): Promise<T> {
  const runners = new RunnerPool(bench, checks, rounds);
  return work(runners).finally(() => runners.close());
}
