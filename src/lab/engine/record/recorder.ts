// Turns scripts into batches of a record: steady on the fixed code, fair to a solver, and passed by every known right fix.
import type { RecordedBatch } from '../../../contract/record.ts';
import type { Tree } from '../../core/index.ts';
import { routeOf, type Script, type Step } from '../../source/index.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy } from '../mutants/site-headers.ts';
import { RecordNoise } from './expectations.ts';
import type { Fairness } from './fairness.ts';
import { scenarioMismatches } from './replay.ts';
import { recordedBatch, runBatch, steadyBatch, type SteadyBatch } from './steady.ts';

const MAX_PASSES = 6;

export type WithCopyOf = <T>(tree: Tree, name: string, work: (copy: MutantCopy) => Promise<T>) => Promise<T>;

export interface RecorderTrees {
  /** The fixed code with its near misses as switches. */
  switched: Tree;
  buggy: Tree;
  /** Trees that must pass the record. */
  right: Tree[];
}

export interface FinishedBatch extends SteadyBatch {
  recorded: RecordedBatch;
  /** For each scenario that shows the bug, the route of its first wrong reply, with the sites that this request runs. */
  affected: Map<string, number[]>;
}

export class Recorder {
  private readonly noise = new RecordNoise();

  constructor(
    private readonly withCopyOf: WithCopyOf,
    private readonly trees: RecorderTrees,
    private readonly fairness: Fairness,
  ) {}

  /** Leaves out a batch that still changes after some passes. */
  async record(given: Script[][]): Promise<FinishedBatch[]> {
    const finished: FinishedBatch[] = [];
    let pending = given;
    for (let pass = 0; pass < MAX_PASSES && pending.length; pass++) {
      let batches = await this.onFixed(pending);
      pending = [];
      for (const tree of [this.trees.buggy, ...this.trees.right]) {
        if (!batches.length) break;
        const isBuggy = tree === this.trees.buggy;
        batches = await this.withCopyOf(tree, isBuggy ? 'buggy' : 'right', async (copy) => {
          const unchanged: FinishedBatch[] = [];
          for (const batch of batches) {
            const kept = await this.keptOn(copy, batch, isBuggy);
            if (kept.flat().length === batch.scripts.flat().length) unchanged.push(batch);
            else pending.push(kept.filter((script) => script.some(({ login }) => !login)));
          }
          return unchanged;
        });
      }
      finished.push(...batches);
    }
    return this.withAllNoise(finished);
  }

  /** The batches with their expected replies worked out again, from all noise that has been seen so far. */
  withAllNoise(batches: FinishedBatch[]): FinishedBatch[] {
    return batches.map((batch) => ({ ...batch, recorded: recordedBatch(batch, this.noise) }));
  }

  private async onFixed(pending: Script[][]): Promise<FinishedBatch[]> {
    const steady: SteadyBatch[] = [];
    await this.withCopyOf(this.trees.switched, 'recording', async (copy) => {
      for (const scripts of pending)
        steady.push(...[await steadyBatch(copy, scripts)].filter((batch) => !!batch));
    });
    for (const replies of steady.flatMap((batch) => batch.replies.flat())) this.noise.learn(replies);
    return steady.map((batch) => ({
      ...batch,
      recorded: recordedBatch(batch, this.noise),
      affected: new Map(),
    }));
  }

  /** Runs a batch on another tree. Buggy code cuts the unfair steps from a script. Right code empties a script that it answers otherwise. */
  private async keptOn(copy: MutantCopy, batch: FinishedBatch, isBuggy: boolean): Promise<Script[]> {
    const answers = await runBatch(copy, batch.scripts);
    return batch.scripts.map((script, at) => {
      const recorded = batch.recorded[at] ?? [];
      const differing = scenarioMismatches(recorded, answers[at] ?? []).map(({ step }) => step);
      const [first] = differing;
      if (!isBuggy) return first === undefined ? script : [];
      if (first !== undefined)
        batch.affected.set(routeOf(script[first] as Step), reachedBy(batch.replies[at]?.[first]?.alike[0]));
      return this.fairness.fairPart(script, recorded, differing);
    });
  }
}
