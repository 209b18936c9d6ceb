// Turns scripts into batches of a record: steady on the fixed code, fair to a solver, and passed by every known right fix.
import type { RecordedBatch } from '../../../contract/record.ts';
import type { Tree } from '../../core/index.ts';
import { isWrite, intendedRouteOf, type Script } from '../../source/index.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy } from '../mutants/site-headers.ts';
import { RecordNoise } from './expectations.ts';
import type { Fairness } from './fairness.ts';
import { scenarioMismatches } from './replay.ts';
import { runBatch } from './run-batch.ts';
import type { OnEach } from './shared-work.ts';
import {
  recordedBatch,
  steadyBatch,
  withMovedClock,
  withoutEmpty,
  withoutIdleSteps,
  type SteadyBatch,
} from './steady.ts';

const MAX_PASSES = 6;

export interface RecorderTrees {
  /** The fixed code with its near misses as switches. */
  switched: Tree;
  buggy: Tree;
  /** Trees that must pass the record. */
  right: Tree[];
}

export interface FinishedBatch extends SteadyBatch {
  recorded: RecordedBatch;
  /** The route of each scenario's first reply that shows the bug, with the sites that this request runs. */
  affected: Map<string, number[]>;
}

export class Recorder {
  private readonly noise = new RecordNoise();

  constructor(
    private readonly onCopiesOf: (tree: Tree, name: string) => OnEach,
    private readonly trees: RecorderTrees,
    private readonly fairness: Fairness,
    private readonly settleMs: number,
  ) {}

  /** Leaves out a batch that still changes after some passes. The stages that cut most often come first. */
  async record(given: Script[][]): Promise<FinishedBatch[]> {
    const { switched, buggy, right } = this.trees;
    const finished: FinishedBatch[] = [];
    let pending = given;
    for (let pass = 0; pass < MAX_PASSES && pending.length; pass++) {
      let batches = await this.draft(this.onCopiesOf(switched, 'recording'), pending);
      pending = [];
      const stage = async (tree: Tree, name: string, check: Stage) => {
        const results = await this.onCopiesOf(tree, name)(batches, check);
        pending.push(...results.filter((result) => Array.isArray(result)));
        batches = results.flatMap((result) => (Array.isArray(result) ? [] : [result]));
      };
      await stage(buggy, 'buggy', this.onBuggy);
      await stage(switched, 'recording', this.onMovedClock);
      for (const tree of right) await stage(tree, 'right', this.onRight);
      finished.push(...batches);
    }
    return this.withAllNoise(finished);
  }

  /** The batches, as far as they are steady on two starts of the fixed code. They are not yet known to be fair. */
  async draft(onEach: OnEach, batches: Script[][]): Promise<FinishedBatch[]> {
    const found = await onEach(batches, (copy, scripts) => steadyBatch(copy, scripts, this.settleMs));
    const steady = found.filter((batch) => !!batch);
    for (const replies of steady.flatMap((batch) => batch.replies.flat())) this.noise.learn(replies);
    return steady.map((batch) => ({
      ...batch,
      recorded: recordedBatch(batch, this.noise),
      affected: new Map(),
    }));
  }

  /** The batches with their expected replies worked out again, from all noise that has been seen so far. */
  withAllNoise(batches: FinishedBatch[]): FinishedBatch[] {
    return batches.map((batch) => ({ ...batch, recorded: recordedBatch(batch, this.noise) }));
  }

  /** Cuts the unfair steps, and notes where the bug shows. */
  private readonly onBuggy: Stage = async (copy, batch) => {
    const differing = await differingSteps(copy, batch);
    const statuses = batch.replies.map((steps) => steps.map(({ alike }) => alike[0]?.status ?? 0));
    const fair = this.fairness.fairParts(batch.scripts, batch.recorded, differing, statuses);
    const cut = this.cutTo(batch, fair);
    // A write that only the buggy code accepted may be all that made later replies differ.
    const hasCutWrite = differing.some((indexes, at) =>
      batch.scripts[at]?.some(
        (step, index) => indexes.includes(index) && isWrite(step) && !fair[at]?.includes(step),
      ),
    );
    if (Array.isArray(cut)) return cut;
    if (hasCutWrite) return this.onBuggy(copy, cut);
    for (const [at, indexes] of differing.entries()) {
      const first = indexes
        .map((index) => batch.replies[at]?.[index])
        .find((each) => each && fair[at]?.includes(each.step));
      if (first) batch.affected.set(intendedRouteOf(first.step), reachedBy(first.alike[0]));
    }
    return cut;
  };

  /** Drops each script that right code answers otherwise. */
  private readonly onRight: Stage = async (copy, batch) => {
    const differing = await differingSteps(copy, batch);
    return differing.flat().length ? batch.scripts.filter((_, at) => !differing[at]?.length) : batch;
  };

  private cutTo(batch: FinishedBatch, kept: Script[]): FinishedBatch | Script[] {
    const cut = withoutIdleSteps(batch, kept);
    return cut ? { ...batch, ...cut, recorded: recordedBatch(cut, this.noise) } : withoutEmpty(kept);
  }

  private readonly onMovedClock: Stage = async (copy, batch) => {
    const moved = await withMovedClock(copy, batch);
    return Array.isArray(moved) ? moved : { ...batch, ...moved, recorded: recordedBatch(moved, this.noise) };
  };
}

/** Runs a batch on another tree. Returns the batch if it stands, or else the scripts to record again. */
type Stage = (copy: MutantCopy, batch: FinishedBatch) => Promise<FinishedBatch | Script[]>;

/** For each script, the indexes of the steps whose replies are not the recorded ones. */
async function differingSteps(copy: MutantCopy, { scripts, recorded }: FinishedBatch): Promise<number[][]> {
  // One step that lacks a value must not make all later steps of its script differ.
  const skippable = scripts.map((script) => script.map((step) => ({ ...step, isSkippable: true })));
  const answers = await runBatch(copy, skippable);
  return recorded.map((scenario, at) =>
    scenarioMismatches(scenario, answers[at] ?? []).map(({ step }) => step),
  );
}
