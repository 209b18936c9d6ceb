import { Baseline } from '../../../contract/host.ts';
import { allEnded, explainFullDisk, keyOf } from '../../core/index.ts';
import { HOST_FILE, hostOf, recordIn } from '../../source/index.ts';
import { RunnerPool } from '../checks/pool.ts';
import { CopyFailure, type CopyBench, type ExecutorContext } from '../copy/bench.ts';
import { onCore } from '../copy/cores.ts';
import type { BuildInput } from '../copy/layers.ts';
import { faultFromError } from './faults.ts';
import {
  ChecksRequest,
  type BuildRequest,
  type ChecksResult,
  type CopyExecutor,
  type CopyHooks,
  type CopyRequest,
  type CopyResult,
  type ExecutorFault,
} from './protocol.ts';
import { runCopy } from './run-copy.ts';

/** What requests for the same host and checks share. */
interface SharedSetup {
  bench: CopyBench;
  runners: RunnerPool;
}

/** The default executor. It runs copies in this process's sandboxes, and knows of a copy only what its request says. */
export class InProcessExecutor implements CopyExecutor {
  readonly capacity: number;
  private readonly setups = new Map<string, Promise<SharedSetup>>();
  private readonly pools: RunnerPool[] = [];

  constructor(private readonly context: ExecutorContext) {
    this.capacity = context.backend.capacity;
  }

  async listChecks(request: ChecksRequest, signal: AbortSignal): Promise<ChecksResult> {
    try {
      const { runners } = await this.setupFor(request);
      return { checks: await runners.use((runner) => runner.list(signal)) };
    } catch (error) {
      if (error instanceof CopyFailure) return { failure: { code: error.code, message: error.message } };
      return { fault: await this.faultOrThrow(error) };
    }
  }

  async run(request: CopyRequest, { signal, onStart, onEvent }: CopyHooks): Promise<CopyResult> {
    const { id, steps, timings, buildCacheSalt } = request;
    const { job, content, jobs } = this.context;
    try {
      const { bench: shared, runners } = await this.setupFor(request);
      const baseline = request.baseline
        ? Baseline.parse(JSON.parse(String(await content.get(request.baseline))))
        : undefined;
      const bench = { ...shared, job: { ...job, signal, emit: onEvent }, baseline, timings, buildCacheSalt };
      const copy = { id, ...(await this.resolveBuild(request.build)) };
      const record = steps.record ? recordIn(await content.getTree(request.checks)) : undefined;
      const observations = await onCore(bench, jobs, () => {
        onStart();
        return runCopy(bench, copy, steps, runners, record);
      });
      return { id, observations };
    } catch (error) {
      return { id, fault: await this.faultOrThrow(error) };
    }
  }

  async close(): Promise<void> {
    await allEnded(this.pools.map((runners) => runners.close()));
  }

  private setupFor(request: ChecksRequest): Promise<SharedSetup> {
    // Parsing drops the fields that differ from copy to copy.
    const key = keyOf(ChecksRequest.parse(request));
    const setup = this.setups.get(key) ?? this.setUp(request);
    this.setups.set(key, setup);
    return setup;
  }

  private async setUp({
    checks,
    roundsPerRunner,
    cold,
    trace,
    ...named
  }: ChecksRequest): Promise<SharedSetup> {
    const { job, backend, content } = this.context;
    const host = hostOf(
      await content.getTree(named.host.tree),
      await content.get(named.host.file),
      HOST_FILE,
    );
    const bench = { job, backend, host, cold, trace };
    const runners = new RunnerPool(bench, await content.getTree(checks), roundsPerRunner);
    this.pools.push(runners);
    return { bench, runners };
  }

  private async resolveBuild({ tree, saveCacheAs, reuseCacheFrom }: BuildRequest): Promise<BuildInput> {
    return {
      tree: await this.context.content.getTree(tree),
      saveCacheAs,
      reuseCacheFrom: reuseCacheFrom && (await this.resolveBuild(reuseCacheFrom)),
    };
  }

  private async faultOrThrow(error: unknown): Promise<ExecutorFault> {
    const fault = await faultFromError(explainFullDisk(error, this.context.job.store.dir));
    if (!fault) throw error;
    return fault;
  }
}
