// Traces a host's suites on clean code, once for each baseline.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { testId, type Suite } from '../../../contract/host.ts';
import { allEnded, inFolder, keyOf, VERSION, withLease, writeAtomic } from '../../core/index.ts';
import { tryParseJson } from '../../source/index.ts';
import { baselineKey } from '../baseline/kept.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { CopyFailure } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { onCore } from '../copy/cores.ts';
import { trackCopy } from '../copy/track.ts';
import { readSwitchLog, runLogged } from '../explore/watch-suites.ts';
import { MutantCopy } from '../mutants/mutant-copy.ts';
import { selectableFiles, suiteName, withOnlyFiles } from '../suite/filter.ts';
import { judgeSuite } from '../suite/judge.ts';
import { withMarks, type MarkedTree } from './marks.ts';
import { SuiteTrace, traceOf } from './trace.ts';

/** The names of the copies that take a map begin with this. */
export const TEST_MAP_COPY = 'test map';
/** Each part costs one start of the app and of the runner. */
const MAX_PARTS = 12;
const SET_UP_LOG = 'lab/set-up.log';

/** Some of a suite's files, run alone. */
const SuitePart = SuiteTrace.extend({ files: z.array(z.string()) });
export type SuitePart = z.infer<typeof SuitePart>;

/** Runs a suite or some of its files. Gives null if anything fails that the baseline has not set aside. */
type Tracer = (index: number, files?: string[]) => Promise<SuiteTrace | null>;

/** Which tests of a host reach which of its functions. Each piece is taken when it is first needed, and then kept. */
export class TestMap {
  private marked: Promise<MarkedTree> | undefined;
  private copies = 0;

  constructor(
    private readonly bench: PreparedBench,
    private readonly jobs?: number,
  ) {}

  /** The trace of each whole suite in its `nth` run. A suite that does not pass with its functions marked has none. */
  suites(nth: number): Promise<(SuiteTrace | null)[]> {
    return this.kept(`run ${nth}`, z.array(SuiteTrace.nullable()), async () => {
      const traces: (SuiteTrace | null)[] = [];
      await this.withTracer(async (trace) => {
        for (const index of this.bench.host.file.suite.keys()) {
          const traced = await trace(index);
          traces.push(traced && this.passesAll(index, [traced]) ? traced : null);
        }
      });
      return traces;
    });
  }

  /**
   * The suite in parts that share no state: run alone, they pass the same tests and get the same replies as in `whole`.
   * There are none if it cannot be split so.
   */
  parts(index: number, whole: SuiteTrace): Promise<SuitePart[]> {
    const { host, baseline, backend } = this.bench;
    return this.kept(`parts ${index}`, z.array(SuitePart), async () => {
      const waiting = inGroups(selectableFiles(host, baseline, index));
      const count = waiting.length;
      if (count < 2) return [];
      const parts: SuitePart[] = [];
      async function traceWaiting(trace: Tracer): Promise<void> {
        for (let files; (files = waiting.shift());) {
          const traced = await trace(index, files);
          const isAlike = traced?.replies.every((reply) => whole.replies.includes(reply));
          if (traced && isAlike && traced.passed.length < whole.passed.length)
            parts.push({ ...traced, files });
          else waiting.length = 0;
        }
      }
      const copies = Math.min(count, this.jobs ?? backend.capacity);
      await allEnded(Array.from({ length: copies }, () => this.withTracer(traceWaiting)));
      const replies = new Set(parts.flatMap((part) => part.replies));
      const isComplete =
        parts.length === count && replies.size === whole.replies.length && this.passesAll(index, parts);
      return isComplete ? parts : [];
    });
  }

  private passesAll(index: number, traces: SuiteTrace[]): boolean {
    const { host, baseline } = this.bench;
    const passed = new Set(traces.flatMap((trace) => trace.passed));
    const name = suiteName(host.file, index);
    return baseline.passed.every((test) => test.suite !== name || passed.has(testId(test)));
  }

  /** Of several jobs that need a piece at once, one takes it for all. */
  private async kept<T>(piece: string, schema: z.ZodType<T>, take: () => Promise<T>): Promise<T> {
    const { job, baseline } = this.bench;
    const key = keyOf(VERSION, baselineKey(this.bench), baseline, piece);
    const file = join(job.store.dir, 'cache', 'test-maps', `${key}.json`);
    return withLease([inFolder(job.store.dir, `test map ${key}`)], job.signal, async () => {
      const known = schema.safeParse(tryParseJson(await readFile(file, 'utf8').catch(() => '')));
      if (known.success) return known.data;
      const taken = await take();
      job.assertUnbroken();
      await writeAtomic(file, JSON.stringify(taken));
      return taken;
    });
  }

  /** Runs `work` on a marked copy, unless that copy fails. */
  private async withTracer(work: (trace: Tracer) => Promise<void>): Promise<void> {
    const { bench } = this;
    if (!this.marked) bench.job.note('Mapping which tests reach which code, once for this baseline');
    const marked = await (this.marked ??= withMarks(bench.host, bench.job.signal));
    const id = `${TEST_MAP_COPY} ${++this.copies}`;
    const beforePrepare = async (copy: Copy) =>
      (await MutantCopy.on(copy)).setSwitches({ mapping: true, log: `${copy.sandbox.root}/${SET_UP_LOG}` });

    async function traceOn(copy: Copy): Promise<void> {
      const mutantCopy = await MutantCopy.on(copy);
      const setUp = (await readSwitchLog(copy, SET_UP_LOG)).filter((each) => !('loaded' in each));
      await work(async (index, files) => {
        const { host, baseline } = bench;
        const whole = host.file.suite[index] as Suite;
        const suite = files ? withOnlyFiles(host.file, whole, files) : whole;
        const { run, logged } = await runLogged(mutantCopy, baseline, index, suite, { mapping: true });
        const { failed, timedOut, faults } = judgeSuite(run, baseline);
        if ([failed, timedOut, faults].some(({ length }) => length)) return null;
        const passed = new Set(run.tests.filter(({ outcome }) => outcome === 'passed').map(testId));
        const ids = baseline.passed.map(testId).filter((each) => passed.has(each));
        return traceOf([...setUp, ...logged], marked, ids);
      });
    }

    await onCore(bench, this.jobs, () =>
      trackCopy(bench.job, id, (onStart) => {
        onStart();
        return withCopy(bench, { id, tree: marked.tree, beforePrepare }, traceOn);
      }),
    ).catch((error: unknown) => {
      if (!(error instanceof CopyFailure) || bench.job.signal.aborted) throw error;
    });
  }
}

function inGroups(files: string[]): string[][] {
  const size = Math.ceil(files.length / MAX_PARTS);
  return files.flatMap((_, at) => (at % size ? [] : [files.slice(at, at + size)]));
}
