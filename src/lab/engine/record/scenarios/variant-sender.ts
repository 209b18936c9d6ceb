// Sends the variants of one request, many to a scenario, so that they share the steps that log in and set up data.
import {
  changesData,
  Flow,
  Fresh,
  inputsOf,
  isIdSegment,
  isWrite,
  leavesOf,
  nameAt,
  needsOf,
  nextId,
  renumbered,
  type Answer,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { reachedBy } from '../../mutants/site-headers.ts';
import type { ReadBacks } from './read-backs.ts';
import { withInputValues } from './request-inputs.ts';
import { DISTANCE, type Base } from './scope.ts';
import { tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted, type BatchWriter, type Scenario, type SentStep } from './writer.ts';

/** Reads that need no set-up and no read-back gain nothing from a long scenario, and a short one is easier to read when it fails. */
const [MAX_STEPS, MAX_LONE_READS] = [40, 3];
/** Where a write's reply shows what it stored, one write in so many is read back all the same. */
const READ_BACK_EVERY = 4;

export class VariantSender {
  /** The reply to the request as it is. */
  reply: Answer | undefined;
  private scenario: Scenario | undefined;
  private trial: Scenario | undefined;
  private readonly setUp: Script;
  /** The steps that show what the request did: the rest of a witness, or reads. */
  private readonly followUps: Step[];
  private readonly isInWitness: boolean;
  /** Those of the reads that need nothing from the request's reply. */
  private readonly reads: Step[];
  /** False for a request that takes a slot or removes a row. Its set-up is then sent anew after each success. */
  private isRepeatable = true;
  private readonly maxSteps: number;
  private tags = 0;
  private writes = 0;

  constructor(
    private readonly writer: BatchWriter,
    private readonly base: Base,
    private readonly readBacks: ReadBacks,
  ) {
    const { lead, step } = base;
    const at = lead.script.indexOf(step);
    this.setUp = lead.script.slice(0, at);
    this.maxSteps = at || isWrite(step) ? at + MAX_STEPS : MAX_LONE_READS;
    const readBack = isWrite(step) ? readBacks.ofWrite([...this.setUp, step], step).slice(at + 1) : [];
    const needsReply = (read: Step) => needsOf(read).includes(step.id);
    this.isInWitness = isWrite(step) && at < lead.script.length - 1;
    this.followUps = this.isInWitness
      ? [
          ...readBack.filter(needsReply).map((read, index) => ({ ...read, id: nextId(lead.script) + index })),
          ...lead.script.slice(at + 1),
        ]
      : readBack;
    this.reads = readBack.filter((read) => !needsReply(read));
  }

  /** The steps of the open scenario. */
  get earlier(): SentStep[] {
    return this.scenario?.sent ?? [];
  }

  /** Whether the reply has most of the body's fields. */
  get isEchoed(): boolean {
    const shown = new Set(leavesOf(this.reply?.json).map(([path]) => nameAt(path)));
    const names = leavesOf(this.base.step.body).map(([path]) => nameAt(path));
    return 2 * names.filter((name) => shown.has(name)).length > names.length;
  }

  /** Sends the request as it is, and a write again in the ways that clients repeat one. False if the app refuses it. */
  async begin(): Promise<boolean> {
    const { step } = this.base;
    const scenario = (this.scenario = await this.writer.open(this.setUp));
    const first = await scenario?.send(step);
    if (!scenario || !isAccepted(first)) return false;
    this.reply = first.answer;
    if (!isWrite(step)) return true;
    this.isRepeatable = isAccepted(await scenario.send(this.tagged(step)));
    await scenario.send(step);
    for (const repeat of this.base.distance < DISTANCE.far ? nearRepeats(step) : [])
      await scenario.send(repeat);
    const [id] =
      leavesOf(first.answer.json).find(([path]) => path.length === 1 && /^_?id$/.test(nameAt(path))) ?? [];
    if (id && step.body && !Array.isArray(step.body))
      await scenario.send(
        this.tagged({
          ...step,
          body: { ...(step.body as object), [nameAt(id)]: new Flow(first.step.id, id) },
        }),
      );
    await this.close({ isThorough: true });
    return true;
  }

  /** Sends a variant, which may be drawn from the open scenario. A refused one stays only if `keepsRefusal`. */
  async send(variant: Step | (() => Step), keepsRefusal = true): Promise<SentStep | undefined> {
    if (!this.scenario?.isOpen) this.scenario = await this.writer.open(this.setUp);
    const { scenario } = this;
    if (!scenario) return undefined;
    const step = this.tagged(typeof variant === 'function' ? variant() : variant);
    const sent = await scenario.send(step, ({ status }) => keepsRefusal || status < 400);
    if (isAccepted(sent) && changesData(step) && this.base.distance === DISTANCE.witness)
      for (const read of this.readBacks.ofSearch([...this.setUp, sent.step], sent.step, sent.answer))
        await scenario.send(read, ({ status }) => status < 400);
    if (sent && changesData(step)) await this.followUp(scenario, sent, keepsRefusal);
    const isUsedUp = !this.isRepeatable && isAccepted(sent);
    if (isUsedUp && !scenario.sent.some((each) => !isAccepted(each))) this.scenario = undefined;
    else if (isUsedUp || scenario.sent.length >= this.maxSteps) await this.close();
    return sent;
  }

  /** Sends a variant that stays out of the record. */
  async try(variant: Step): Promise<SentStep | undefined> {
    if (!this.trial?.isOpen) this.trial = await this.writer.open(this.setUp, { isTrial: true });
    const sent = await this.trial?.send(this.tagged(variant));
    if ((!this.isRepeatable && isAccepted(sent)) || (this.trial?.sent.length ?? 0) > MAX_STEPS)
      this.trial = undefined;
    return sent;
  }

  /** Whether the app refuses a variant, or else which code near the change it runs. */
  readonly outcomeOf = async (variant: Step): Promise<string | undefined> => {
    const sent = await this.try(variant);
    return isAccepted(sent)
      ? `${sent.answer.status} ${String(reachedBy(sent.answer).sort())}`
      : sent && 'refused';
  };

  /** Ends the open scenario with reads, which also show that its refused writes wrote nothing. */
  async close({ isThorough = false } = {}): Promise<void> {
    const { scenario, base } = this;
    this.scenario = undefined;
    if (!scenario) return;
    // A fix may disturb data that its own route does not show.
    const isWide = isThorough && base.distance < DISTANCE.nearby;
    const reads = isWide ? this.readBacks.ofAllRoutes(scenario.accepted, base.step) : this.reads;
    for (const read of reads) await scenario.send(read);
    if (isWrite(base.step) && this.writer.isBatchFull) this.writer.endBatch();
  }

  private async followUp(scenario: Scenario, sent: SentStep, keepsRefusal: boolean): Promise<void> {
    const { step, distance } = this.base;
    if (!isAccepted(sent)) {
      // The next update of this row would hide what a refused one has left in it.
      const isUpdate = keepsRefusal && distance < DISTANCE.nearby && step.path.some(isIdSegment);
      for (const read of this.reads.slice(0, isUpdate ? 1 : 0)) await scenario.send(read);
    } else if (this.isInWitness || !this.isEchoed || ++this.writes % READ_BACK_EVERY === 0) {
      const [, ...pointed] = renumbered([step, ...this.followUps], sent.step.id);
      await scenario.append(pointed.map((each) => this.tagged(each, false)));
    } else {
      // If the write has broken these reads, the writer takes it back.
      for (const read of this.reads) await scenario.send(read, () => false);
    }
  }

  /** The step with the unique texts of the latest variant, or of a new one. Those of the set-up stay, as when it logs in. */
  private tagged(step: Step, isNew = true): Step {
    if (isNew) this.tags++;
    const inSetUp = ({ text }: Fresh) =>
      this.setUp.flatMap(inputsOf).some(([, leaf]) => leaf instanceof Fresh && isSameText(leaf.text, text));
    return withTaggedTexts(step, tagOf(this.tags), inSetUp);
  }
}

/** Ways in which two texts may or may not count as the same: letter case, padding, an accent. */
const RESPELLINGS = [
  (text: string) => (text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase()),
  (text: string) => ` ${text} `,
  (text: string) => text.replace(/[aeiou]/i, '$&\u0301').normalize(),
];

/** The write with one of its unique texts spelled otherwise. Its other unique texts are new, so that they do not clash. */
const nearRepeats = (step: Step): Step[] =>
  leavesOf(step.body, ['body']).flatMap(([path, leaf], at) =>
    leaf instanceof Fresh
      ? RESPELLINGS.map((respell, way) =>
          withInputValues(withTaggedTexts(step, `x${tagOf(at * RESPELLINGS.length + way)}`), [
            [path, new Fresh(respell(leaf.text))],
          ]),
        )
      : [],
  );

const isSameText = (a: string, b: string) => a.trim().toLowerCase() === b.trim().toLowerCase();
