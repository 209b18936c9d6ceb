// The caller's side of the seam: turns trees into requests, and results into observations or errors.
import type { Tree } from '../../core/index.ts';
import { CopyFailure, type CopyBench } from '../copy/bench.ts';
import type { CopyOptions } from '../copy/copy.ts';
import type { BuildInput } from '../copy/layers.ts';
import { RequestContent } from './content.ts';
import { errorFromFault } from './faults.ts';
import { InProcessExecutor } from './in-process.ts';
import {
  CopySteps,
  type BuildRequest,
  type ChecksRequest,
  type CopyExecutor,
  type CopyObservations,
  type ListedCheck,
} from './protocol.ts';

export interface ExecutorSessionOptions {
  /** By default there are none, which suits copies that run no rounds. */
  checkFiles?: Tree;
  /** About how many rounds the session's copies run in all. */
  rounds?: number;
  /** Copies at a time. By default, one a core. */
  jobs?: number;
}

/** A series of requests with one set of checks. The executor keeps its runners warm until the session closes. */
export class ExecutorSession {
  /** How many copies to request at a time. */
  readonly concurrency: number;
  private readonly content = new RequestContent();
  private readonly executor: CopyExecutor;
  private readonly shared: ChecksRequest;

  constructor(
    private readonly bench: CopyBench,
    { checkFiles = new Map(), rounds = 1, jobs }: ExecutorSessionOptions,
  ) {
    const { job, backend, host, cold = false, trace = false } = bench;
    const { content } = this;
    const context = { job, backend, content, jobs };
    this.executor = bench.openExecutor?.(context) ?? new InProcessExecutor(context);
    this.concurrency = cold ? 1 : (jobs ?? this.executor.capacity);
    this.shared = {
      host: { file: content.add(host.text), tree: content.addTree(host.tree) },
      checks: content.addTree(checkFiles),
      roundsPerRunner: rounds,
      cold,
      trace,
    };
  }

  /** Returns the checks that the files declare. Throws a `CopyFailure` if they do not load. */
  async listChecks(): Promise<ListedCheck[]> {
    const result = await this.executor.listChecks(this.shared, this.bench.job.signal);
    if ('fault' in result) throw errorFromFault(result.fault);
    if ('failure' in result) throw new CopyFailure(result.failure.code, result.failure.message);
    return result.checks;
  }

  /** Runs one copy. `bench` gives the signal, the baseline and the timings, which may be newer than the session. */
  async run(
    { job, baseline, timings, buildCacheSalt }: CopyBench,
    copy: Omit<CopyOptions, 'beside' | 'beforePrepare'> & CopySteps,
    onStart: () => void = () => undefined,
  ): Promise<CopyObservations> {
    const request = {
      ...this.shared,
      id: copy.id,
      build: this.buildRequest(copy),
      steps: CopySteps.parse(copy),
      baseline: baseline && this.content.add(JSON.stringify(baseline)),
      timings,
      buildCacheSalt,
    };
    const result = await this.executor.run(request, { signal: job.signal, onStart, onEvent: job.emit });
    if (result.id !== copy.id)
      throw new Error(`The executor gave the result of ${result.id} for ${copy.id}.`);
    if ('fault' in result) throw errorFromFault(result.fault);
    return result.observations;
  }

  close(): Promise<void> {
    return this.executor.close();
  }

  private buildRequest({ tree, saveCacheAs, reuseCacheFrom }: BuildInput): BuildRequest {
    return {
      tree: this.content.addTree(tree),
      saveCacheAs,
      reuseCacheFrom: reuseCacheFrom && this.buildRequest(reuseCacheFrom),
    };
  }
}

export async function withExecutor<T>(
  bench: CopyBench,
  options: ExecutorSessionOptions,
  work: (session: ExecutorSession) => Promise<T>,
): Promise<T> {
  const session = new ExecutorSession(bench, options);
  return work(session).finally(() => session.close());
}
