// Makes a case's record, and tests it with near misses. docs/record.md describes the method.
import { scenarioCount, type Strengthened } from '../../../contract/record.ts';
import { plural, randomId, someOf, treeId, type Tree } from '../../core/index.ts';
import {
  lastOf,
  intendedRouteOf,
  nearMissSites,
  Random,
  siteOfChange,
  wordsIn,
  type Script,
  type Shape,
} from '../../source/index.ts';
import type { PreparedBench } from '../baseline/prepare.ts';
import { CopyFailure } from '../copy/bench.ts';
import { mutantCopies, type MutantCopy } from '../mutants/mutant-copy.ts';
import { switched } from '../mutants/switches.ts';
import { erasedBy, type Erased } from './erased.ts';
import { Fairness } from './fairness.ts';
import { recordText, type CaseCode } from './file.ts';
import { survivorsOf } from './near-miss-runs.ts';
import { chooseNearMisses, type NearMiss, type SwitchedSites } from './near-misses.ts';
import { Recorder, type FinishedBatch } from './recorder.ts';
import { withAdditions, withoutAdditions } from './report-additions.ts';
import { findScope, type RecordScope, type ScopeInputs } from './scenarios/scope.ts';
import { ScenarioSource } from './scenarios/source.ts';
import { onCopiesOf, onThisCopy } from './shared-work.ts';

/** The size of a record, as a part of the usual one: for an app whose scripts log in, and for one that needs a pause after each write. */
const [LOGIN_SCALE, SETTLING_SCALE] = [0.7, 0.08];
const MAX_SWITCHES = { inside: 45, around: 90 };

export interface RecordInputs extends CaseCode, ScopeInputs {
  fixed: Tree;
  /** Trees beside the clean one that are known to be right. The record demands nothing that one of them does otherwise. */
  alternatives: Tree[];
  report: string;
  shapes: Shape[];
  /** How long the app needs to settle after it has answered a write. */
  settleMs?: number;
  jobs?: number;
}

export interface MadeRecord extends Pick<Strengthened, 'scenarios' | 'nearMisses' | 'equivalent' | 'routes'> {
  /** The record's file. Absent if the app gave no steady answer to any scenario. */
  text?: string;
  /** Whether the buggy code answers any of its scenarios otherwise. */
  showsBug: boolean;
  /** The case's report, with what a solver must also be told for the record to be fair. */
  report: string;
}

interface Survey {
  scope: RecordScope;
  source: ScenarioSource;
  fairness: Fairness;
  /** The batches as they were written. */
  first: Script[][];
}

/** Throws a `CopyFailure` if one of the case's own trees does not run. */
export const makeRecord = (bench: PreparedBench, inputs: RecordInputs): Promise<MadeRecord> =>
  new RecordMaker(bench, inputs).make();

class RecordMaker {
  private readonly changedCode: string;
  private readonly erased: Erased;
  private switches: SwitchedSites;

  constructor(
    private readonly bench: PreparedBench,
    private readonly inputs: RecordInputs,
  ) {
    const found = nearMissSites(inputs.fixed, inputs.buggy, inputs.shapes);
    const inside = found.inside.slice(0, MAX_SWITCHES.inside);
    const bug = siteOfChange(inputs.fixed, inputs.buggy);
    const sites = [...inside, ...found.around.slice(0, MAX_SWITCHES.around), ...(bug ? [bug] : [])];
    this.changedCode = found.code;
    this.erased = erasedBy(inputs.fixed, inputs.buggy, withoutAdditions(inputs.report));
    this.switches = { sites, inside: inside.length, bug, tree: switched(inputs.fixed, sites) };
  }

  async make(): Promise<MadeRecord> {
    const { job } = this.bench;
    if (this.erased.unstated.length)
      job.warn(
        `The bug erases ${someOf(this.erased.unstated)}, which neither the report nor the app's docs give. A solver cannot know that, so the record holds only replies that the bug leaves alone.`,
      );
    job.note('Recording scenarios');
    const { scope, source, fairness, first } = await this.survey();
    const recorder = this.recorder(fairness);
    let batches = await recorder.record(first);
    if (batches.length < first.length)
      job.warn(
        `The app's answers were steady in only ${batches.length} of ${first.length} batches of scenarios, so the record is thin.`,
      );

    const nearMisses = chooseNearMisses(this.switches, scope.described, batches);
    job.note(`Trying ${plural(nearMisses.length, 'near miss', 'near misses')}`);
    let survivors = await this.survivors(nearMisses, batches, { isFirst: true });
    if (survivors.length && batches.length) {
      const { scripts, refusable } = await this.search(source, recorder, survivors);
      const more = refusable.length ? await recorder.record(scripts) : [];
      const left = await this.survivors(refusable, more);
      if (left.length < refusable.length) batches.push(...more);
      survivors = survivors.filter((each) => !refusable.includes(each) || left.includes(each));
    }

    // Noise that first showed in the search is noise in the earlier batches too, and may be all that refused a near miss.
    const final = recorder.withAllNoise(batches);
    if (final.some(({ recorded }, at) => JSON.stringify(recorded) !== JSON.stringify(batches[at]?.recorded)))
      survivors = await this.survivors(nearMisses, (batches = final), { isFirst: true });
    return this.result(batches, nearMisses, survivors, fairness);
  }

  /** Aims more scenarios at the near misses that have passed. Most refuse none, which a draft shows at a fraction of the cost. */
  private search(source: ScenarioSource, recorder: Recorder, survivors: NearMiss[]) {
    const wanted = survivors.filter(({ isAtLoad }) => !isAtLoad).map(({ site }) => site);
    const { numbers } = wordsIn(survivors.map(({ site }) => this.switches.sites[site]?.wrong).join('\n'));
    return this.withSwitchedCopy('near misses', async (copy) => {
      const scripts = await source.searchBatches(
        () => copy.interactive(),
        numbers,
        ({ reach }) => wanted.some((site) => reach.has(site)),
      );
      // A draft takes what the seed drew at random for steady, so it holds only on the copy that made it.
      const onEach = onThisCopy(copy);
      const passing = await survivorsOf(onEach, survivors, await recorder.draft(onEach, scripts));
      return { scripts, refusable: survivors.filter((each) => !passing.includes(each)) };
    });
  }

  private withSwitchedCopy<T>(name: string, work: (copy: MutantCopy) => Promise<T>): Promise<T> {
    return mutantCopies(this.bench, this.switches.tree, this.inputs.jobs)(`${name} ${randomId(3)}`, work);
  }

  private readonly onCopiesOf = (tree: Tree, name: string) =>
    onCopiesOf(this.bench, tree, name, this.inputs.jobs);

  private readonly isChanged = (site: number) =>
    site < this.switches.inside || this.switches.sites[site] === this.switches.bug;

  /** A build or a suite may reject code with switches in it, and a record without near misses is better than none. */
  private async survey(): Promise<Survey> {
    const { seed, settleMs } = this.inputs;
    try {
      return await this.withSwitchedCopy('exploring', async (copy) => {
        const scope = await findScope(copy, this.bench, this.inputs, this.isChanged);
        const readScale = scope.explored.share < 1 ? LOGIN_SCALE : 1;
        const fairness = this.fairnessFor(scope.explored);
        const source = new ScenarioSource(scope, {
          words: wordsIn(this.changedCode),
          random: new Random(`${seed} record`),
          scale: settleMs ? SETTLING_SCALE : readScale,
          readScale,
          isOdd: fairness.isOdd,
          warn: this.bench.job.warn,
        });
        return { scope, source, fairness, first: await source.batches(() => copy.interactive()) };
      });
    } catch (error) {
      if (!(error instanceof CopyFailure) || !this.switches.sites.length) throw error;
      this.bench.job.warn(
        `The app does not run with near misses as switches, so none is tried. ${error.message}`,
      );
      this.switches = { sites: [], inside: 0, tree: this.inputs.fixed };
      return this.survey();
    }
  }

  private fairnessFor({ plain }: RecordScope['explored']): Fairness {
    const { witnesses, controls } = this.inputs;
    const accepted = plain.filter(({ status }) => status < 400).map(({ script }) => script.slice(-1));
    return new Fairness(this.erased, witnesses, accepted, controls);
  }

  private recorder(fairness: Fairness): Recorder {
    const { clean, buggy, fixed, alternatives, settleMs = 0 } = this.inputs;
    const right = new Map([fixed, clean, ...alternatives].map((tree) => [treeId(tree), tree]));
    // The recording itself runs the fixed code, so one tree with no switches is enough to show what they change.
    if (right.size > 1) right.delete(treeId(fixed));
    const trees = { switched: this.switches.tree, buggy, right: [...right.values()] };
    return new Recorder(this.onCopiesOf, trees, fairness, settleMs);
  }

  private async survivors(
    nearMisses: NearMiss[],
    batches: FinishedBatch[],
    options?: { isFirst: boolean },
  ): Promise<NearMiss[]> {
    if (!nearMisses.length || !batches.length) return nearMisses;
    return survivorsOf(this.onCopiesOf(this.switches.tree, 'near misses'), nearMisses, batches, options);
  }

  private result(
    batches: FinishedBatch[],
    nearMisses: NearMiss[],
    survivors: NearMiss[],
    fairness: Fairness,
  ): MadeRecord {
    const affected = batches.flatMap((batch) => [...batch.affected]);
    if (batches.length && !affected.length)
      this.bench.job.warn(
        'No scenario of the record shows the bug, so the record only guards what the bug leaves alone.',
      );
    const ofChange = affected.filter(([, reached]) => reached.some(this.isChanged));
    const routes = [...new Set(ofChange.map(([route]) => route))].sort();
    const { report, witnesses } = this.inputs;
    const checked = witnesses.map(lastOf).map(intendedRouteOf);
    // To name a bug's only route would tell the solver where to look.
    const isSpread = new Set([...routes, ...checked]).size > 1;
    const recorded = batches.map((batch) => batch.recorded);
    const counts = {
      made: nearMisses.length,
      refused: nearMisses.length - survivors.length,
      equivalent: survivors.length,
    };
    return {
      text: recorded.length ? recordText(recorded, counts, this.inputs) : undefined,
      showsBug: affected.length > 0,
      scenarios: scenarioCount({ batches: recorded }),
      nearMisses: counts,
      equivalent: survivors.map(({ label }) => label),
      routes,
      report: withAdditions(
        withoutAdditions(report),
        isSpread ? routes : [],
        checked,
        fairness.statements(batches),
      ),
    };
  }
}
