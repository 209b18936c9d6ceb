// Varies requests until clean and buggy code answer them differently.
import {
  CopyFailure,
  leadingTo,
  leadOf,
  reachedBy,
  sampleByRoute,
  seenIn,
  type Lead,
  type MutantCopy,
} from '../../engine/index.ts';
import {
  changesData,
  InputMutator,
  isIdName,
  isWrite,
  keyOfScript,
  plainness,
  Random,
  renumbered,
  routeOf,
  subjectOf,
  varyAlongInput,
  type Script,
  type ScriptPair,
  type Site,
  type Step,
  type View,
} from '../../source/index.ts';
import { neighbourControls, witnessesWithOtherValues, type Witness } from './boundary-checks.ts';
import { setupSucceeded, type Comparison } from './compare.ts';
import { findLimitWitnesses, findRemovedLimit, type LostLimit } from './limits.ts';
import { findTrigger, oddness, type Trigger } from './report/trigger.ts';
import { postsIn, SiteComparer } from './site-comparer.ts';
import { SiteInputs } from './site-inputs.ts';
import type { Surveyed } from './survey.ts';
import { codeAround, pickLead, targetedScripts, targetsOfSite, wordsAround } from './targeting.ts';

export const WITNESS_COUNT = { min: 3, max: 6 };
const MAX_BATCHES = 5;
const BATCH_SIZE = 50;
const MAX_HITS_TO_CONFIRM = 6;
/** The number of leads that the first batch sends unchanged. */
const MAX_UNVARIED_LEADS = 8;

export interface WitnessedBug {
  site: Site;
  /** The site's number among the switches. */
  number: number;
  /** The first witness is used in the report. */
  witnesses: Witness[];
  /** Controls: requests similar to a witness that get the same reply from clean and buggy code. */
  neighbours: Witness[];
  inputs: SiteInputs;
  /** What the requests that show the bug have in common. */
  trigger?: Trigger;
  /** Set if the site runs at load time and its bug removes a limit, which the witnesses exceed. */
  limit?: LostLimit;
}

export const symptomOf = ({ script, view }: Witness): string =>
  `${routeOf(script.at(-1) as Step)} ${view.kind === 'status' ? 'status' : subjectOf(view)}`;

export interface SearchOptions {
  /** Tries one batch on an app that keeps running, instead of several batches on newly started apps. */
  isShort?: boolean;
  /** Called when a difference is found. Returns whether the suite misses the bug; if not, the search stops. */
  survives?: () => Promise<boolean>;
}

export async function findWitnesses(
  mutantCopy: MutantCopy,
  site: Site,
  number: number,
  explored: Surveyed,
  seed: string,
  { isShort = false, survives = () => Promise.resolve(true) }: SearchOptions = {},
): Promise<WitnessedBug> {
  const search = new WitnessSearch(
    mutantCopy,
    site,
    number,
    explored,
    new Random(`${seed} ${site.id}`),
    isShort,
  );
  await search.run(survives).catch((error: unknown) => {
    // The bug may keep the app from starting.
    if (!(error instanceof CopyFailure)) throw error;
  });
  return search.bug;
}

class WitnessSearch {
  readonly bug: WitnessedBug;
  private readonly mutator: InputMutator;
  private readonly comparer: SiteComparer;
  /** The comparison behind each witness. */
  private readonly witnessResults: Comparison[] = [];
  /** The clean text of the site's file. */
  private readonly text: string;
  private readonly tried = new Set<string>();

  constructor(
    mutantCopy: MutantCopy,
    site: Site,
    private readonly number: number,
    private readonly explored: Surveyed,
    private readonly random: Random,
    private readonly isShort: boolean,
  ) {
    const inputs = new SiteInputs(explored.ties.get(number));
    this.bug = { site, number, witnesses: [], neighbours: [], inputs };
    this.comparer = new SiteComparer(mutantCopy, number, explored, inputs, isShort);
    this.text = String(mutantCopy.copy.bench.host.tree.get(site.file)?.bytes);
    const words = wordsAround(site, this.text);
    // For a load-time site, the nearby names belong to the schema library, so use the tied input names instead.
    const names = explored.ties.get(number) ?? words.names;
    this.mutator = new InputMutator(explored.knowledge, { ...words, names }, random);
  }

  private get batchSize(): number {
    return Math.ceil(BATCH_SIZE * this.explored.share);
  }

  async run(survives: () => Promise<boolean>): Promise<void> {
    const { number, random, bug } = this;
    const leads = this.explored.leads.filter(({ reach }) => reach.has(number));
    if (await this.searchAsRemovedLimit(leads, survives)) return;
    const isDone = () => bug.witnesses.length >= WITNESS_COUNT.min || this.tried.size >= MAX_HITS_TO_CONFIRM;
    // Reads of the app's own data come first: they make the shortest reports, and the steadiest checks.
    const reads = leads.filter(({ script }) => !script.some(isWrite));
    let batches = this.isShort ? 1 : MAX_BATCHES;
    for (let batch = reads.length ? -1 : 0; batch < batches && !isDone(); batch++) {
      const picked = Array.from({ length: this.batchSize }, () =>
        pickLead(batch < 0 ? reads : leads, number, random),
      );
      const varied = picked.map(({ script, reach }) =>
        batch < 0 ? this.mutator.reread(script) : this.mutator.vary(script, reach.get(number)),
      );
      // Many bugs show in an unchanged request, which needs the least shrinking.
      const unvaried = batch ? [] : sampleByRoute(leads, MAX_UNVARIED_LEADS).map(({ script }) => script);
      const results = await this.comparer.compare([
        ...varied,
        ...unvaried,
        ...(batch ? [] : this.targetedScripts(leads)),
      ]);
      // Later batches build on the writes of this one.
      for (const { script, right } of results.slice(0, 10)) {
        const lead = leadOf(script.slice(0, script.findLastIndex(isWrite) + 2), right);
        if (lead.reach.has(number) && lead.status && lead.status < 400 && lead.script.length < 10)
          leads.push(lead);
      }

      const hits = results.flatMap(({ script, found, right }) =>
        found.slice(0, 3).map(({ index, view }) => ({
          script: leadingTo(script, index),
          view,
          status: right[index]?.status ?? 0,
        })),
      );
      const repeatable = await this.comparer.repeatable(hits.sort((a, b) => reportCost(a) - reportCost(b)));
      if (repeatable.length && !(await survives())) return;
      let left = 2;
      for (const hit of repeatable) {
        const key = `${batch} ${symptomOf(hit)}`;
        if (!left || isDone() || this.tried.has(key)) continue;
        this.tried.add(key);
        if (await this.confirm(hit.script, hit.status)) left--;
      }
      if (!bug.witnesses.length) continue;
      await this.widen();
      // Widening finds more witnesses than further batches do.
      batches = Math.min(batches, Math.max(batch, 0) + 2);
    }
  }

  private targetedScripts(leads: Lead[]): Script[] {
    const { bug, number, text, explored } = this;
    const targets = targetsOfSite(bug.site, text, explored.ties.get(number));
    return targetedScripts(this.mutator, number, targets, leads).slice(0, BATCH_SIZE);
  }

  /**
   * Handles a bug that removes a limit from load-time code, and returns whether the search is over. Such a site gets no
   * other search, because a fair report must state the number and what it limits. The exception is a limit of 1, which
   * the empty value in a report fully explains.
   */
  private async searchAsRemovedLimit(leads: Lead[], survives: () => Promise<boolean>): Promise<boolean> {
    const { bug, explored } = this;
    const names = explored.ties.get(this.number);
    const limit = names && findRemovedLimit(bug.site, this.text);
    const found =
      limit &&
      (await findLimitWitnesses(limit, names, leads, explored.knowledge, (scripts) =>
        this.comparer.compare(scripts),
      ));
    if (found && (await survives()))
      Object.assign(bug, { limit: found.limit, witnesses: found.witnesses, neighbours: [found.control] });
    return !!found || (!!limit && limit.value !== 1);
  }

  private async confirm(script: Script, status: number): Promise<boolean> {
    const small = await this.comparer.shrinkToStandalone(script, status);
    const [alone, again] = small ? await this.comparer.compare([small, small]) : [];
    if (!alone?.view || !again) return false;
    if (!this.comparer.isInPlace && !(await this.comparer.independentOfClock([alone])).length) return false;

    const second = seenIn(again.wrong);
    for (const [code, values] of seenIn(alone.wrong))
      if (second.has(code) && String(second.get(code)) !== String(values))
        this.bug.inputs.incidental.add(code);
    this.add(alone);
    return true;
  }

  private add(result: Comparison, isLenient = false): void {
    const { witnesses, inputs } = this.bug;
    if (!result.view || witnesses.length >= WITNESS_COUNT.max) return;
    // An id also differs if an earlier witness stored more, or less, than it should.
    if (showsId(result.view) && witnesses[0] && !showsId(witnesses[0].view)) return;
    if (this.witnessResults.some((earlier) => inputs.isRedundant(result, earlier, isLenient))) return;
    this.witnessResults.push(result);
    witnesses.push({ script: renumbered(result.script), view: result.view });
  }

  /** Keeps the witnesses that still hold when run in order on a fresh app, without the data that their batches left. */
  private async recheckOnFreshApp(): Promise<void> {
    const { witnesses } = this.bug;
    if (!this.comparer.isInPlace && !witnesses.some(({ script }) => script.some(isWrite))) return;
    const fresh = await this.comparer.compareAfresh(witnesses.map(({ script }) => script));
    const results = this.comparer.isInPlace ? await this.comparer.independentOfClock(fresh) : fresh;
    witnesses.length = this.witnessResults.length = 0;
    for (const result of results.filter(setupSucceeded)) this.add(result, true);
  }

  /** The report gives the first witness. A longer one than the shrunk first may rely on others' data, so it stays behind. */
  private leadWithMostOrdinary(): void {
    const { witnesses } = this.bug;
    const costs = witnesses.map(({ script }) =>
      script.length > (witnesses[0]?.script.length ?? 0) ? Infinity : oddness(script),
    );
    const best = costs.indexOf(Math.min(...costs));
    witnesses.unshift(...witnesses.splice(best, 1));
    this.witnessResults.unshift(...this.witnessResults.splice(best, 1));
  }

  /** Makes one or two changes to each witness, to find more witnesses, and controls just outside the bug's trigger. */
  private async widen(): Promise<void> {
    const { random, bug } = this;
    const change = (steps: Script) => {
      const own = steps.filter(({ login }) => !login);
      const target = random.pickAmong(steps.slice(-1), own.slice(-3), own);
      return steps.map((step) => (step === target ? this.mutator.changed(step, steps) : step));
    };
    const origins = Array.from({ length: 2 * this.batchSize }, () => random.pick(bug.witnesses) as Witness);
    const results = await this.comparer.compare(
      origins.map(({ script }) => (random.chance(0.6) ? change(script) : change(change(script)))),
    );

    const variations = results
      .map((result, at) => ({ ...result, origin: origins[at] as Witness }))
      .filter(
        (each) =>
          setupSucceeded(each) &&
          keyOfScript(each.script).length < keyOfScript(each.origin.script).length + 100,
      )
      .map((each) => ({ ...each, rank: plainness(each.script) }))
      .sort((a, b) => b.rank - a.rank);
    const unaffected = variations.filter(
      ({ found, wrong }) => !found.length && wrong.some((answer) => reachedBy(answer).includes(this.number)),
    );

    const pairs = unaffected
      .filter((each) => each.origin.view.kind === 'status' || isAccepted(each))
      .map(({ origin, script }): ScriptPair => [origin.script, script]);
    const swept = varyAlongInput(pairs, (name, leaf) => this.mutator.near(name, leaf)).slice(
      0,
      2 * this.batchSize,
    );
    if (swept.length)
      for (const result of (await this.comparer.compare(swept)).filter(setupSucceeded)) this.add(result);
    // Keep one more witness than is needed, in case one proves unstable.
    for (const isLenient of [false, true])
      for (const result of variations)
        if (bug.witnesses.length <= WITNESS_COUNT.min) this.add(result, isLenient);
    await this.recheckOnFreshApp();
    this.leadWithMostOrdinary();

    for (const { script, view } of witnessesWithOtherValues(
      variations,
      this.witnessResults,
      bug.inputs.incidental,
    ))
      if (view) bug.witnesses.push({ script: renumbered(script), view });
    const affected = [...bug.witnesses, ...variations.filter(({ view }) => view)].map(({ script }) => script);
    bug.trigger = findTrigger(
      affected,
      pairs.map(([, script]) => script),
      codeAround(bug.site, this.text),
      unaffected.filter(isAccepted).map(({ script }) => script),
    );
    if (unaffected.length) bug.neighbours = neighbourControls(unaffected);
  }
}

const isAccepted = ({ right }: Comparison) => (right.at(-1)?.status ?? 400) < 400;

const showsId = (view: View) => isIdName(subjectOf(view));

/** Lower is better. The best report shows a wrong answer to a short, valid request about the script's own data. */
const reportCost = ({ script, view, status }: Witness & { status: number }) =>
  keyOfScript(script).length *
  (1 - plainness(script) / 2) *
  (status >= 400 ? 3 : 1) *
  (script.some(changesData) && !postsIn(script).length ? 3 : 1) *
  (showsId(view) || view.kind === 'line' ? 3 : 1);
