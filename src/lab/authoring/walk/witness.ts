// Varies requests until clean and buggy code answer them differently.
import {
  CopyFailure,
  LATER,
  leadingTo,
  leadOf,
  reachedBy,
  seenIn,
  spread,
  type Lead,
  type MutantCopy,
} from '../../engine/index.ts';
import {
  changesData,
  InputMutator,
  isIdName,
  isWrite,
  jsonText,
  keyOfScript,
  look,
  nextId,
  plainness,
  Random,
  renewed,
  renumbered,
  routeOf,
  shrink,
  subjectOf,
  varyAlongInput,
  type Script,
  type ScriptPair,
  type Site,
  type Step,
  type View,
} from '../../source/index.ts';
import { aimedScripts, aimOf, pickLead, wordsAround } from './aim.ts';
import { compareInPlace, compareMutant, isSound, type Comparison } from './compare.ts';
import { SiteInputs } from './distinct.ts';
import { neighboursIn, slipsIn, type Witness } from './edges.ts';
import { acrossLimit, limitOf, type LostLimit } from './limits.ts';
import type { Surveyed } from './survey.ts';

export const WITNESSES = { least: 3, most: 6 };
const BATCHES = 5;
const BATCH = 50;
const MOST_SHRUNK = 6;
const MOST_SHRINKS = 3;
const MOST_REPEATED = 12;
/** Of the leads that the first batch takes as they are. */
const MOST_UNVARIED = 8;

export interface WitnessedBug {
  site: Site;
  /** The site's number among the switches. */
  number: number;
  /** The first goes into the report. */
  witnesses: Witness[];
  /** Close to a witness, and the same on clean and buggy code. */
  neighbours: Witness[];
  inputs: SiteInputs;
  /** Set if the site runs at load, and its witnesses go past a limit that it has lost. */
  limit?: LostLimit;
}

export const symptomOf = ({ script, view }: Witness): string =>
  `${routeOf(script.at(-1) as Step)} ${view.kind === 'status' ? 'status' : subjectOf(view)}`;

export interface SearchOptions {
  /** Tries one batch on an app that keeps running, in place of several batches on newly started ones. */
  isShort?: boolean;
  /** Asked at the first difference: whether the suite misses the bug, so that the search is worth going on with. */
  survives?: () => Promise<boolean>;
}

export async function findWitnesses(
  rig: MutantCopy,
  site: Site,
  number: number,
  explored: Surveyed,
  seed: string,
  { isShort = false, survives = () => Promise.resolve(true) }: SearchOptions = {},
): Promise<WitnessedBug> {
  const search = new Search(rig, site, number, explored, new Random(`${seed} ${site.id}`), isShort);
  await search.run(survives).catch((error: unknown) => {
    // The bug may keep the app from starting.
    if (!(error instanceof CopyFailure)) throw error;
  });
  return search.finding;
}

class Search {
  readonly finding: WitnessedBug;
  private readonly varier: InputMutator;
  /** What each witness has shown. */
  private readonly known: Comparison[] = [];
  private readonly tried = new Set<string>();

  constructor(
    private readonly rig: MutantCopy,
    site: Site,
    private readonly number: number,
    private readonly explored: Surveyed,
    private readonly random: Random,
    private readonly isShort: boolean,
  ) {
    const inputs = new SiteInputs(explored.ties.get(number));
    this.finding = { site, number, witnesses: [], neighbours: [], inputs };
    const text = String(rig.copy.bench.host.tree.get(site.file)?.bytes);
    const words = wordsAround(site, text);
    // At load, the names around a site are a schema's own, and the tied ones are the inputs.
    const names = explored.ties.get(number) ?? words.names;
    this.varier = new InputMutator(explored.knowledge, { ...words, names }, random);
  }

  private get batchSize(): number {
    return Math.ceil(BATCH * this.explored.share);
  }

  async run(survives: () => Promise<boolean>): Promise<void> {
    const { number, random, finding } = this;
    const leads = this.explored.leads.filter(({ reach }) => reach.has(number));
    if (await this.crossLimit(leads, survives)) return;
    const isDone = () => finding.witnesses.length >= WITNESSES.least || this.tried.size >= MOST_SHRUNK;
    // Reads of the app's own data come first: they make the shortest reports, and the steadiest checks.
    const reads = leads.filter(({ script }) => !script.some(isWrite));
    let batches = this.isShort ? 1 : BATCHES;
    for (let batch = reads.length ? -1 : 0; batch < batches && !isDone(); batch++) {
      const picked = Array.from({ length: this.batchSize }, () =>
        pickLead(batch < 0 ? reads : leads, number, random),
      );
      const varied = picked.map(({ script, reach }) =>
        batch < 0 ? this.varier.reread(script) : this.varier.vary(script, reach.get(number)),
      );
      // Many bugs show in a request as it is, which needs the least shrinking.
      const unvaried = batch ? [] : spread(leads, MOST_UNVARIED).map(({ script }) => script);
      const results = await this.compare([...varied, ...unvaried, ...(batch ? [] : this.aimed(leads))]);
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
      const repeatable = await this.repeatable(hits.sort((a, b) => weight(a) - weight(b)));
      if (repeatable.length && !(await survives())) return;
      let left = 2;
      for (const hit of repeatable) {
        const key = `${batch} ${symptomOf(hit)}`;
        if (!left || isDone() || this.tried.has(key)) continue;
        this.tried.add(key);
        if (await this.confirm(hit.script, hit.status)) left--;
      }
      if (!finding.witnesses.length) continue;
      await this.widen();
      // Widening finds more witnesses than further batches do.
      batches = Math.min(batches, Math.max(batch, 0) + 2);
    }
  }

  private aimed(leads: Lead[]): Script[] {
    const { finding, number, rig, explored } = this;
    const text = String(rig.copy.bench.host.tree.get(finding.site.file)?.bytes);
    const aim = aimOf(finding.site, text, explored.ties.get(number));
    return aimedScripts(this.varier, number, aim, leads).slice(0, BATCH);
  }

  /**
   * Answers whether the site is a lost limit in code that runs at load. It gets no other search, since a fair report
   * must give the number and say what it limits. Only a limit of 1 needs no telling: the empty value shows all of it.
   */
  private async crossLimit(leads: Lead[], survives: () => Promise<boolean>): Promise<boolean> {
    const { finding, explored } = this;
    const names = explored.ties.get(this.number);
    const limit =
      names && limitOf(finding.site, String(this.rig.copy.bench.host.tree.get(finding.site.file)?.bytes));
    const found =
      limit &&
      (await acrossLimit(limit, names, leads, explored.knowledge, (scripts) => this.compare(scripts)));
    if (found && (await survives()))
      Object.assign(finding, { limit: found.limit, witnesses: found.witnesses, neighbours: [found.control] });
    return !!found || (!!limit && limit.value !== 1);
  }

  private async compare(scripts: Script[]): Promise<Comparison[]> {
    const results = await (this.isInPlace
      ? compareInPlace(this.rig, this.number, this.explored.noise, scripts)
      : this.compareAfresh(scripts));
    this.finding.inputs.note(results);
    return results;
  }

  private compareAfresh(scripts: Script[]): Promise<Comparison[]> {
    return compareMutant(this.rig, this.number, this.explored.noise, scripts);
  }

  /** Code that runs at load cannot be switched for one request. */
  private get isInPlace(): boolean {
    return this.isShort && !this.explored.ties.has(this.number);
  }

  /** Many differences in a batch come from what its other scripts left, or from chance. */
  private async repeatable<T extends Witness>(hits: T[]): Promise<T[]> {
    if (this.isInPlace || !hits.some(({ script }) => script.some(isWrite))) return hits;
    const scripts = hits.slice(0, MOST_REPEATED).map(({ script }) => script);
    const [results, again] = [await this.compare(scripts), await this.rig.run(scripts)];
    return hits.filter((_, at) => {
      const { view, right = [] } = results[at] ?? {};
      return view && jsonText(look(right.at(-1), view)) === jsonText(look(again[at]?.at(-1), view));
    });
  }

  /**
   * A script that is sent among others may rely on their data. It gets back one POST at a time, its own or a repeated
   * one, until it shows the bug alone on a new app.
   */
  private async shrunk(given: Script, status: number): Promise<Script | undefined> {
    const shows = ({ view, right }: Comparison) => !!view && right.at(-1)?.status === status;
    let script = given;
    for (let least = 0, round = 0; round < MOST_SHRINKS; round++) {
      const small = await shrink(script, async (scripts) =>
        (await this.compare(scripts)).map((each) => shows(each) && postsIn(each.script).length >= least),
      );
      if (!small || !script.some(changesData)) return small;
      if ((await this.compareAfresh([small])).every(shows)) return small;
      const [post] = postsIn(small);
      least = postsIn(small).length + 1;
      if (least <= postsIn(script).length) continue;
      if (!post) break;
      script = small.toSpliced(small.indexOf(post), 0, { ...renewed(post, small), id: nextId(small) });
    }
    return undefined;
  }

  private async confirm(script: Script, status: number): Promise<boolean> {
    const small = await this.shrunk(script, status);
    const [alone, again] = small ? await this.compare([small, small]) : [];
    if (!alone?.view || !again) return false;
    if (!this.isInPlace && !(await this.timeless([alone])).length) return false;

    const second = seenIn(again.wrong);
    for (const [code, values] of seenIn(alone.wrong))
      if (second.has(code) && String(second.get(code)) !== String(values))
        this.finding.inputs.incidental.add(code);
    this.add(alone);
    return true;
  }

  /** Those whose right value is the same with the app's clock set ahead. They must come from a newly started app. */
  private async timeless(results: Comparison[]): Promise<Comparison[]> {
    const later = await this.rig.run(
      results.map(({ script }) => script),
      { days: LATER },
    );
    return results.filter(
      ({ view, right }, at) =>
        view && jsonText(look(later[at]?.at(-1), view)) === jsonText(look(right.at(-1), view)),
    );
  }

  private add(result: Comparison, isLenient = false): void {
    const { witnesses, inputs } = this.finding;
    if (!result.view || witnesses.length >= WITNESSES.most) return;
    // An id also differs if an earlier witness stored more, or less, than it should.
    if (showsId(result.view) && witnesses[0] && !showsId(witnesses[0].view)) return;
    if (this.known.some((earlier) => inputs.isLike(result, earlier, isLenient))) return;
    this.known.push(result);
    witnesses.push({ script: renumbered(result.script), view: result.view });
  }

  /** Keeps the witnesses that hold in their order, without the data that other scripts of their batches left. */
  private async vet(): Promise<void> {
    const { witnesses } = this.finding;
    if (!this.isInPlace && !witnesses.some(({ script }) => script.some(isWrite))) return;
    const fresh = await this.compareAfresh(witnesses.map(({ script }) => script));
    const results = this.isInPlace ? await this.timeless(fresh) : fresh;
    witnesses.length = this.known.length = 0;
    for (const result of results.filter(isSound)) this.add(result, true);
  }

  /** One or two changes to a witness give more of them, and controls on the other side of its edge. */
  private async widen(): Promise<void> {
    const { random, finding } = this;
    const change = (steps: Script) => {
      const own = steps.filter(({ login }) => !login);
      const target = random.pickAmong(steps.slice(-1), own.slice(-3), own);
      return steps.map((step) => (step === target ? this.varier.changed(step, steps) : step));
    };
    const origins = Array.from(
      { length: 2 * this.batchSize },
      () => random.pick(finding.witnesses) as Witness,
    );
    const results = await this.compare(
      origins.map(({ script }) => (random.chance(0.6) ? change(script) : change(change(script)))),
    );

    const tries = results
      .map((result, at) => ({ ...result, origin: origins[at] as Witness }))
      .filter(
        (each) =>
          isSound(each) && keyOfScript(each.script).length < keyOfScript(each.origin.script).length + 100,
      )
      .map((each) => ({ ...each, rank: plainness(each.script) }))
      .sort((a, b) => b.rank - a.rank);
    const quiet = tries.filter(
      ({ found, wrong }) => !found.length && wrong.some((answer) => reachedBy(answer).includes(this.number)),
    );

    const pairs = quiet
      .filter(({ right, origin }) => origin.view.kind === 'status' || (right.at(-1)?.status ?? 400) < 400)
      .map(({ origin, script }): ScriptPair => [origin.script, script]);
    const swept = varyAlongInput(pairs, (name, leaf) => this.varier.near(name, leaf)).slice(
      0,
      2 * this.batchSize,
    );
    if (swept.length) for (const result of (await this.compare(swept)).filter(isSound)) this.add(result);
    // One more than is needed, in case one proves unstable.
    for (const isLenient of [false, true])
      for (const result of tries)
        if (finding.witnesses.length <= WITNESSES.least) this.add(result, isLenient);
    await this.vet();

    for (const { script, view } of slipsIn(tries, this.known, finding.inputs.incidental))
      if (view) finding.witnesses.push({ script: renumbered(script), view });
    if (quiet.length) finding.neighbours = neighboursIn(quiet);
  }
}

const showsId = (view: View) => isIdName(subjectOf(view));

const postsIn = (script: Script) => script.filter(({ method, login }) => method === 'POST' && !login);

/** A wrong answer to a sound request, about the script's own data, makes the best report. */
const weight = ({ script, view, status }: Witness & { status: number }) =>
  keyOfScript(script).length *
  (1 - plainness(script) / 2) *
  (status >= 400 ? 3 : 1) *
  (script.some(changesData) && !postsIn(script).length ? 3 : 1) *
  (showsId(view) || view.kind === 'line' ? 3 : 1);
