// Makes the scenarios of a record from the requests in its scope, and divides the record's size among their kinds.
import {
  changesData,
  Fresh,
  isLabel,
  isWrite,
  withNeeds,
  lastOf,
  routeOf,
  leavesOf,
  type Random,
  type Script,
  type Step,
  type Words,
} from '../../../source/index.ts';
import type { Lead } from '../../explore/lead.ts';
import { AWKWARD_TEXT } from './common-values.ts';
import { hasZoneOrInstant, movedInTime } from './dates.ts';
import { InputDrawer } from './drawn.ts';
import { varyHistories } from './histories.ts';
import { joinSeededRows } from './joins.ts';
import { KnownValues } from './known-values.ts';
import { pageThroughLongList } from './long-lists.ts';
import { nounsIn, ReadBacks } from './read-backs.ts';
import { inputsOfRequest, withInputValues } from './request-inputs.ts';
import { RequestKinds } from './request-kinds.ts';
import { DISTANCE, isSequential, type Base, type RecordScope } from './scope.ts';
import { sendToSeededRows } from './seeded-rows.ts';
import { SequenceWriter } from './sequences.ts';
import { updateLikeSiblings } from './siblings.ts';
import { sweepInputs, type ScenarioTools } from './sweep.ts';
import { triggeringValues } from './variants.ts';
import { BatchWriter, costOfRequest, type StartApp } from './writer.ts';

const MAX_LIMITS = 6;
/** By distance: the requests that one input gets, and the most that all writes get together. Reads get as many again. */
const SWEEPS = [
  { distance: DISTANCE.witness, perInput: 50, most: 550 },
  { distance: DISTANCE.changed, perInput: 25, most: 800 },
  { distance: DISTANCE.nearby, perInput: 9, most: 350 },
  { distance: DISTANCE.far, perInput: 6, most: 450 },
];
/** A route's second base gets this part of what its first gets. */
const SECOND_BASE_WEIGHT = 0.35;
/** The requests for each other kind of scenario. */
const SHARES = {
  filling: 70,
  drawn: 200,
  histories: 550,
  siblings: 160,
  sequences: 500,
  seededRows: 320,
  joins: 90,
  kinds: 200,
  longList: 160,
  zoned: 150,
  dated: 25,
};
/** The size of a search for near misses, as a part of a record's. */
const SEARCH_SCALE = 0.3;
const DRAWN_PER_SCRIPT = 60;
const MAX_AWKWARD_ROWS = 4;

/** Statuses are no limits, though 200 may be either. */
const limitsAmong = (numbers: number[]) =>
  [...new Set(numbers)]
    .filter((each) => each > 1 && !(each >= 400 && each < 430) && ![201, 204].includes(each))
    .slice(0, MAX_LIMITS);

export interface SourceOptions {
  /** Those of the changed code. */
  words: Words;
  random: Random;
  /** Below 1 for an app whose requests are slow. */
  scale: number;
  /** The same for the variants of reads, which need no pause. */
  readScale: number;
  isOdd: (step: Step) => boolean;
  warn?: (text: string) => void;
}

export class ScenarioSource {
  private readonly values: KnownValues;
  private readonly readBacks: ReadBacks;
  private readonly used = new Set<string>();

  constructor(
    private readonly scope: RecordScope,
    private readonly options: SourceOptions,
  ) {
    const { knowledge } = scope.explored;
    const close = scope.bases.filter(({ distance }) => distance < DISTANCE.nearby);
    this.values = new KnownValues(knowledge);
    this.readBacks = new ReadBacks(knowledge, new Set(close.map(({ step }) => routeOf(step))), scope.replies);
  }

  /** The batches of a record. The first has the known requests as they are. */
  async batches(startApp: StartApp): Promise<Script[][]> {
    const { scope } = this;
    const { scale, readScale } = this.options;
    const tools = this.toolsFor(startApp, this.options.words.numbers);
    const { writer } = tools;
    const sequences = new SequenceWriter(scope, tools);
    await this.values.readSeeds(writer);
    await this.addKnownRequests(writer);

    // Odd values stay in the batches that write them, so that they decide nothing in the reads of the others.
    writer.nextKind();
    await this.sweep(
      scope.bases.filter(({ step }) => isWrite(step)),
      scale,
      tools,
    );
    writer.nextKind();
    await this.addData(sequences, tools);
    await this.sweep(
      scope.bases.filter(({ step }) => !isWrite(step)),
      readScale,
      tools,
    );
    await pageThroughLongList(scope, scale * SHARES.longList, sequences, tools);
    writer.nextKind();
    await joinSeededRows(scope.bases, scale * SHARES.joins, tools);
    await sendToSeededRows(scope.bases, this.relatedWrites(), scale * SHARES.seededRows, tools);
    writer.nextKind();
    await this.addSequences(scope.bases, scale, sequences, tools);
    await varyHistories(scope, scale * SHARES.histories, tools);
    if (writer.isCutShort)
      this.options.warn?.(
        "The app limits its rate, so the record is thin. Raise that limit in the host file's `env`.",
      );
    return writer.take();
  }

  /** More scenarios, with the variants that the record had no room for. They try these numbers, on the leads that are wanted. */
  async searchBatches(
    startApp: StartApp,
    numbers: number[],
    isWanted: (lead: Lead) => boolean,
  ): Promise<Script[][]> {
    const tools = this.toolsFor(startApp, numbers);
    const sequences = new SequenceWriter(this.scope, tools);
    const bases = this.scope.bases.filter(({ lead }) => isWanted(lead));
    const scale = this.options.scale * SEARCH_SCALE;
    await this.addSequences(bases, scale, sequences, tools);
    await this.sweep(
      bases.filter(({ step }) => !isWrite(step)),
      scale,
      tools,
    );
    await this.sweep(
      bases.filter(({ step }) => isWrite(step)),
      scale,
      tools,
    );
    return tools.writer.take();
  }

  private toolsFor(startApp: StartApp, numbers: number[]): ScenarioTools {
    const { values, readBacks, used, scope } = this;
    const { random, isOdd } = this.options;
    const targets = {
      limits: limitsAmong(numbers),
      triggers: triggeringValues(scope.witnesses, values.knowledge),
      witnesses: scope.witnesses.map(lastOf),
    };
    const [writer, drawer] = [new BatchWriter(startApp), new InputDrawer(values, random, isOdd)];
    return {
      writer,
      values,
      drawer,
      readBacks,
      kinds: new RequestKinds(),
      random,
      targets,
      strings: this.options.words.strings,
      used,
    };
  }

  /** Each comes with reads of what it wrote. The case's own come first, on the data that they had. */
  private async addKnownRequests(writer: BatchWriter): Promise<void> {
    const { readBacks, scope } = this;
    const scripts = [
      ...scope.examples.map(({ script, answers }) => readBacks.ofListedItem(script, answers.at(-1))),
      ...scope.others.filter(isSequential),
    ];
    for (const script of scripts) await writer.open(readBacks.ofWrite(script, script.findLast(changesData)));
  }

  /** Bases at one distance share their requests by the number of their inputs. What one leaves goes to the next. */
  private async sweep(bases: Base[], scale: number, tools: ScenarioTools): Promise<void> {
    const weightOf = ({ step, isSecond }: Base) => {
      const { present, missing } = inputsOfRequest(step, this.values.knowledge);
      return (
        (1 + present.length + missing.length) * costOfRequest(step) * (isSecond ? SECOND_BASE_WEIGHT : 1)
      );
    };
    for (const { distance, perInput, most } of SWEEPS) {
      const some = bases.filter(
        (base) => base.distance === distance && !(base.isSecond && distance >= DISTANCE.nearby),
      );
      let weights = some.reduce((sum, base) => sum + weightOf(base), 0);
      const perWeight = scale * Math.min(most / weights, perInput);
      const end = tools.writer.cost + perWeight * weights;
      for (const base of some) {
        const share = Math.max(perWeight, (end - tools.writer.cost) / weights) * weightOf(base);
        weights -= weightOf(base);
        await sweepInputs(base, share, tools);
      }
      // Before the far routes, which may delete or change these rows.
      if (distance === DISTANCE.changed)
        await tools.kinds.sendToSeededRows(scale * SHARES.kinds, tools.writer, this.values);
    }
  }

  /** So that no list is empty. Some rows have awkward text. */
  private async addData(sequences: SequenceWriter, { writer }: ScenarioTools): Promise<void> {
    const creations = this.relatedWrites().filter((script) => lastOf(script).method === 'POST');
    for (const script of creations.flatMap(withAwkwardLabel).slice(0, MAX_AWKWARD_ROWS))
      await writer.open(script);
    const starts = this.closeScripts(this.scope.bases);
    await spend(writer, this.options.scale * SHARES.filling, () =>
      sequences.add(this.options.random.pick(starts) ?? [], { isRead: false }),
    );
  }

  private async addSequences(
    bases: Base[],
    scale: number,
    sequences: SequenceWriter,
    tools: ScenarioTools,
  ): Promise<void> {
    const { random, writer } = tools;
    const scripts = this.closeScripts(bases);
    const draw = () => random.pickAmong(scripts.slice(0, 3), scripts) ?? [];
    await spend(writer, scale * (scripts.some(hasZoneOrInstant) ? SHARES.zoned : SHARES.dated), () =>
      writer.open(movedInTime(draw(), random) ?? []),
    );
    const end = writer.cost + scale * SHARES.siblings;
    for (const { lead, step, distance } of [...bases, ...bases])
      if (distance < DISTANCE.nearby && writer.cost < end)
        await updateLikeSiblings(withNeeds(lead.script, step), tools);
    await spend(writer, scale * SHARES.sequences, () => sequences.add(draw()));
    const withSetUp = scripts.filter((script) => script.slice(0, -1).some(changesData));
    await spend(writer, scale * Math.min(SHARES.drawn, DRAWN_PER_SCRIPT * withSetUp.length), () =>
      sequences.opened(random.pick(withSetUp) ?? []),
    );
  }

  private closeScripts(bases: Base[]): Script[] {
    return [
      ...new Set(bases.filter(({ distance }) => distance < DISTANCE.nearby).map(({ lead }) => lead.script)),
    ];
  }

  /** One script for each write that is about the same things as the bug, or that changes what it shows. */
  private relatedWrites(): Script[] {
    const { bases, feeding } = this.scope;
    const steps = [...this.closeScripts(bases), ...feeding].flat().filter(({ login }) => !login);
    const nouns = new Set(steps.flatMap(nounsIn));
    return this.values.writes
      .filter((script) => nounsIn(lastOf(script)).some((noun) => nouns.has(noun)))
      .map((script) => withNeeds(script, lastOf(script)));
  }
}

/** Repeats `add` until it has cost so much, or has several times added nothing. */
async function spend(writer: BatchWriter, share: number, add: () => Promise<unknown>): Promise<void> {
  const end = writer.cost + share;
  for (let idle = 0; writer.cost < end && idle < 10;) {
    const before = writer.cost;
    await add();
    if (writer.cost === before) idle++;
  }
}

/** The script with awkward text in the title or name that its last step writes. It is alone in the list, if there is one. */
function withAwkwardLabel(script: Script): Script[] {
  const last = lastOf(script);
  return leavesOf(last.body, ['body'])
    .filter(([path]) => isLabel(path) && !/email|date/i.test(String(path)))
    .slice(0, 1)
    .map(([path, leaf]) =>
      script.with(
        -1,
        withInputValues(last, [[path, leaf instanceof Fresh ? new Fresh(AWKWARD_TEXT) : AWKWARD_TEXT]]),
      ),
    );
}
