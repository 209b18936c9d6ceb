// Tries each input of one request with each class of value, as far as the request's share of the record goes.
import {
  Fresh,
  isWrite,
  keyOfScript,
  leavesOf,
  nameAt,
  type Leaf,
  type Random,
  type Step,
} from '../../../source/index.ts';
import { hasSwitches } from '../../mutants/site-headers.ts';
import { classOfInput } from '../input-classes.ts';
import { requestsAtBoundaries, scaleOfInput, scaleOfList, scalesOfSpans } from './boundaries.ts';
import { findChoices, isWord } from './choices.ts';
import type { InputDrawer } from './drawn.ts';
import type { KnownValues } from './known-values.ts';
import type { ReadBacks } from './read-backs.ts';
import { inputsOfRequest, listsAmong, withInputValues, type Input } from './request-inputs.ts';
import { DISTANCE, type Base } from './scope.ts';
import { kindOfValue } from './value-kinds.ts';
import { VariantSender } from './variant-sender.ts';
import {
  commonVariants,
  oddLikeTriggers,
  ordinaryValues,
  otherVariants,
  rareVariants,
  withOrdinaryValue,
  type Targets,
} from './variants.ts';
import { isAccepted, type BatchWriter } from './writer.ts';

const [MAX_INPUTS, MAX_ORDINARY_VALUES] = [24, 16];
/** Each restarts the app. After so many, the request's other variants are given up. */
const MAX_BREAKDOWNS = 8;
/** How much of the request's share may be used by the end of each stage. What one leaves goes to the next. */
const STAGES = { first: 0.5, ordinary: 0.6, boundaries: 0.75, common: 0.85, drawn: 0.93, rare: 1 };
/** So many classes of each input come before all else. */
const FIRST_CLASSES = 8;
/** An input that sets the bug off gets so many variants for each that another input gets. */
const DECIDING_WEIGHT = 3;
const [MAX_DRAWN, KEPT_REFUSALS] = [200, 0.2];

/** What the parts of a record's search share. */
export interface ScenarioTools {
  writer: BatchWriter;
  values: KnownValues;
  drawer: InputDrawer;
  readBacks: ReadBacks;
  random: Random;
  targets: Targets;
  /** The strings in the changed code. */
  strings: string[];
  /** The keys of the variants that the record has. */
  used: Set<string>;
}

/** One item of each list in turn. */
export const inTurns = <T>(lists: T[][], weights: number[] = []): T[] =>
  lists
    .flatMap((list, at) => list.map((item, index) => ({ item, turn: index / (weights[at] ?? 1) })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ item }) => item);

/** Adds variants of the base that cost about `share` in all. */
export const sweepInputs = (base: Base, share: number, tools: ScenarioTools): Promise<void> =>
  new Sweep(base, share, tools).run();

class Sweep {
  private readonly sender: VariantSender;
  private readonly before: Pick<BatchWriter, 'cost' | 'breakdowns'>;
  private step: Step;

  constructor(
    private readonly base: Base,
    private readonly share: number,
    private readonly tools: ScenarioTools,
  ) {
    const { writer, readBacks } = tools;
    this.sender = new VariantSender(writer, base, readBacks);
    this.before = { cost: writer.cost, breakdowns: writer.breakdowns };
    this.step = base.step;
  }

  async run(): Promise<void> {
    const { sender } = this;
    const { values, targets, random } = this.tools;
    if (!(await sender.begin())) return;
    this.before.cost = this.tools.writer.cost;
    const inputs = await this.inputs();
    if (!this.base.isSecond) await this.makeOrdinary(inputs);
    if (!this.base.isSecond && !isWrite(this.step)) await this.dropFilters();
    const { step } = this;
    const weightOf = ([path]: Input) => (this.isDeciding(path) ? DECIDING_WEIGHT : 1);
    const weights = inputs.map(weightOf);
    const common = [
      ...inputs.map((input) => commonVariants(step, input, targets)),
      ...otherVariants(step, inputs, targets, values, random),
    ];
    const first = common.map((steps, at) => steps.slice(0, FIRST_CLASSES * (weights[at] ?? 1)));

    await this.sendAll(inTurns(first, weights), this.base.distance === DISTANCE.far ? 1 : STAGES.first);
    if (this.base.distance === DISTANCE.far) return sender.close();
    await this.sendOrdinary(inputs);
    await this.sendBoundaries(inputs.toSorted((a, b) => weightOf(b) - weightOf(a)));
    await this.sendAll(inTurns(common, weights), STAGES.common);
    if (inputs.length > 1) await this.sendDrawn();
    const rare = inputs.map((input) => rareVariants(step, input, values, random));
    await this.sendAll([...inTurns(common, weights), ...inTurns(rare, weights)], STAGES.rare);
    await sender.close({ isThorough: true });
  }

  private isDeciding(path: Input[0]): boolean {
    return this.tools.targets.triggers.some(({ name }) => name === nameAt(path));
  }

  private hasRoom(stage: number): boolean {
    const { cost, breakdowns } = this.tools.writer;
    return (
      cost - this.before.cost < stage * this.share && breakdowns - this.before.breakdowns < MAX_BREAKDOWNS
    );
  }

  private async sendAll(variants: Step[], stage: number): Promise<void> {
    const { used } = this.tools;
    for (const variant of variants) {
      if (!this.hasRoom(stage)) return;
      if (used.size < used.add(keyOfScript([variant])).size) await this.sender.send(variant);
    }
  }

  /** The inputs that the route takes, each with an ordinary value. */
  private async inputs(): Promise<Input[]> {
    const { values, targets } = this.tools;
    const { present, missing } = inputsOfRequest(this.step, values.knowledge);
    const inputs: Input[] = [];
    for (const input of [...present, ...missing].map((each) => withOrdinaryValue(each, targets, values)))
      if (inputs.length < MAX_INPUTS && !(await this.isComputed(input))) inputs.push(input);
    return inputs;
  }

  /** A known request may send back a whole reply, with counts and totals that the app works out itself. */
  private async isComputed([path, sample]: Input): Promise<boolean> {
    const { sender, step } = this;
    if (path[0] !== 'body' || typeof sample !== 'number' || !sender.isEchoed) return false;
    const shownBy = (reply = sender.reply) =>
      leavesOf(reply?.json).find(([at]) => nameAt(at) === nameAt(path))?.[1];
    const other = Number(shownBy()) + 1;
    const sent = Number.isNaN(other) ? undefined : await sender.try(withInputValues(step, [[path, other]]));
    return isAccepted(sent) && shownBy(sent.answer) === shownBy();
  }

  /** A witness's own odd value would be a second fault in each variant. The route's second base keeps it. */
  private async makeOrdinary(inputs: Input[]): Promise<void> {
    const { present } = inputsOfRequest(this.step, this.tools.values.knowledge);
    const own = inputs.filter(([path]) => present.some(([each]) => String(each) === String(path)));
    const ordinary = withInputValues(this.step, own);
    if (isAccepted(await this.sender.try(ordinary))) this.step = ordinary;
  }

  /** A filter hides what the other inputs do, so a read keeps only the inputs that it needs. */
  private async dropFilters(): Promise<void> {
    for (const name of Object.keys(this.step.query)) {
      const unfiltered = withInputValues(this.step, [[['query', name], undefined]]);
      const sent = await this.sender.try(unfiltered);
      if (!isAccepted(sent)) continue;
      this.step = unfiltered;
      this.sender.reply = sent.answer;
    }
  }

  /** Finds the ordinary values that each input accepts, which drawn requests then use, and sends them. */
  private async sendOrdinary(inputs: Input[]): Promise<void> {
    const { sender, step } = this;
    const { values, random, strings, targets } = this.tools;
    const found: Step[][] = [];
    for (const [path, sample] of inputs) {
      const withValue = (value: Leaf) => withInputValues(step, [[path, value]]);
      const replyTo = async (value: Leaf) => (await sender.try(withValue(value)))?.answer;
      const choices = isWord(sample) ? await findChoices(replyTo, strings) : [];
      const candidates = [...choices, ...ordinaryValues([path, sample], sender.reply?.json, values, random)];
      const accepted: Leaf[] = [];
      for (const value of new Set([sample, ...candidates.slice(0, choices.length + MAX_ORDINARY_VALUES)]))
        if (isAccepted(await sender.try(withValue(value)))) accepted.push(value);
      for (const value of sample instanceof Fresh ? [] : accepted)
        if (
          kindOfValue(value) !== 'reference' &&
          (kindOfValue(sample) === 'reference' || classOfInput(value) === classOfInput(sample))
        )
          values.noteAccepted(step, nameAt(path), value);
      // A unique text that a row has already is refused, and that is worth a request.
      found.push((sample instanceof Fresh ? candidates : accepted).map(withValue));
      // A fix may mend the trigger for one kind of value, such as a name, and not for another.
      if (this.isDeciding(path))
        found.push(
          accepted.flatMap((value) => oddLikeTriggers([path, value], targets).slice(0, 1)).map(withValue),
        );
    }
    await this.sendAll(inTurns(found), STAGES.ordinary);
  }

  private async sendBoundaries(inputs: Input[]): Promise<void> {
    const { step } = this;
    const scales = [
      ...scalesOfSpans(step, inputs),
      // A limit on days may move with the clock, which shows only where the clock can be moved.
      ...inputs
        .filter(([, sample]) => kindOfValue(sample) !== 'day' || hasSwitches(this.sender.reply))
        .flatMap((input) => scaleOfInput(step, input)),
      ...listsAmong(inputs).map((path) =>
        scaleOfList(
          withInputValues(
            step,
            inputs.filter(([each]) => String(each).startsWith(`${String(path)},`)),
          ),
          path,
        ),
      ),
    ];
    for (const scale of scales)
      if (this.hasRoom(STAGES.boundaries))
        await this.sendAll(await requestsAtBoundaries(scale, this.sender.outcomeOf), STAGES.boundaries);
  }

  /** A price or a filter is often wrong only for some values together. */
  private async sendDrawn(): Promise<void> {
    const { sender } = this;
    const { drawer, random } = this.tools;
    for (let left = MAX_DRAWN; left > 0 && this.hasRoom(STAGES.drawn); left--)
      await sender.send(() => drawer.draw(this.step, sender.earlier), random.chance(KEPT_REFUSALS));
  }
}
