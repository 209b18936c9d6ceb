// Writes batches of scenarios by sending each step to the fixed app, so that the next step can depend on the reply.
import {
  changesData,
  isThrottled,
  withNeeds,
  leavesOf,
  nameAt,
  renumbered,
  routeOf,
  without,
  type Answer,
  type Script,
  type SendNext,
  type Step,
} from '../../../source/index.ts';
import { isSound, withoutEmpty } from '../steady.ts';

/** Restarts the app on fresh data. Each call of the result begins a script on it. */
export type StartApp = () => Promise<() => SendNext>;

export interface SentStep {
  step: Step;
  answer: Answer;
}

/** Lists grow with each scenario, and a page of a long list hides what was just written. */
const MAX_BATCH_COST = 900;
/** An app that limits its rate gets a new batch each time that it does, up to so many for one kind of scenario. */
const MAX_THROTTLES = 3;
/** An app hashes a password on purpose slowly. */
const PASSWORD_COST = 8;

export const isAccepted = (sent: SentStep | undefined): sent is SentStep =>
  !!sent && sent.answer.status < 400;

export const costOfRequest = ({ body }: Step): number =>
  leavesOf(body).some(([path]) => /passw/i.test(nameAt(path))) ? PASSWORD_COST : 1;

export class BatchWriter {
  /** The requests that have been kept, with slow ones counted several times. */
  cost = 0;
  /** How often a request has ended the app, or left it failing. */
  breakdowns = 0;
  /** Whether scenarios were given up because the app limits its rate. */
  isCutShort = false;
  private readonly batches: Scenario[][] = [];
  private costBeforeBatch = 0;
  private throttles = 0;
  private begin: (() => SendNext) | undefined;
  /** The scenarios that began since the app's last start. */
  private running: Scenario[] = [];
  /** By route, the last step that the app accepted, with its scenario. */
  private readonly working = new Map<string, [Scenario, Step]>();
  private lastWrite: [Scenario, Step] | undefined;

  constructor(private readonly startApp: StartApp) {}

  get isBatchFull(): boolean {
    return this.cost - this.costBeforeBatch >= MAX_BATCH_COST;
  }

  /** Begins another kind of scenario, in a new batch. */
  nextKind(): void {
    this.throttles = 0;
    this.endBatch();
  }

  /** The next scenario begins a batch, on a newly started app. */
  endBatch(): void {
    this.batches.push([]);
    this.costBeforeBatch = this.cost;
    this.stopApp();
  }

  /** Returns the batches that were written since the last call. */
  take(): Script[][] {
    const written = this.batches.splice(0).map((batch) => withoutEmpty(batch.map(({ script }) => script)));
    this.endBatch();
    return written.filter(({ length }) => length);
  }

  /** Begins a scenario with these steps. Gives nothing if one of them gets no sound reply. A trial stays out of the record. */
  async open(script: Script, { isTrial = false } = {}): Promise<Scenario | undefined> {
    this.isCutShort ||= this.throttles > MAX_THROTTLES;
    if (this.throttles > MAX_THROTTLES) return undefined;
    if (!this.batches.length) this.endBatch();
    this.begin ??= await this.startApp();
    const scenario: Scenario = new Scenario(this.begin(), (step, answer, isKept) =>
      this.onReply(scenario, step, answer, isKept && !isTrial),
    );
    this.running.push(scenario);
    if (!isTrial) this.batches.at(-1)?.push(scenario);
    for (const step of script) if (!(await scenario.sendAsNumbered(step))) return undefined;
    return scenario;
  }

  private async onReply(scenario: Scenario, step: Step, answer: Answer, isKept: boolean): Promise<void> {
    if (isThrottled(answer)) {
      this.throttles++;
      return this.endBatch();
    }
    if (!isSound(answer)) return this.recover(step, answer);
    if (isKept) this.cost += costOfRequest(step);
    if (answer.status >= 400) return;
    this.working.set(routeOf(step), [scenario, step]);
    if (changesData(step)) this.lastWrite = [scenario, step];
  }

  /**
   * An app may store a bad value, such as null for a name, and from then on fail each request that reads it. That write
   * is taken back, or it would cost the batch all of its later scenarios.
   */
  private async recover(failed: Step, { status }: Answer): Promise<void> {
    if (status) {
      const [scenario, step] = this.working.get(routeOf(failed)) ?? [];
      if (!scenario || !step || !(await this.fails(scenario.leadingTo(step)))) return;
      this.lastWrite?.[0].remove(this.lastWrite[1]);
    }
    this.breakdowns++;
    this.stopApp();
  }

  private async fails(script: Script): Promise<boolean> {
    const sendNext = this.begin?.();
    for (const step of script) {
      const [answer] = (await sendNext?.([step])) ?? [];
      if (!isSound(answer)) return !!answer;
    }
    return false;
  }

  private stopApp(): void {
    for (const scenario of this.running.splice(0)) scenario.isOpen = false;
    [this.begin, this.lastWrite] = [undefined, undefined];
  }
}

/** One script as it is being written. A step that crashes the app or is throttled never stays in it. */
export class Scenario {
  /** The steps that stay, with their replies. */
  sent: SentStep[] = [];
  /** False once the app has been restarted. It then sends nothing. */
  isOpen = true;
  private lastId = 0;

  constructor(
    private readonly sendNext: SendNext,
    private readonly onReply: (step: Step, answer: Answer, isKept: boolean) => Promise<void>,
  ) {}

  get script(): Script {
    return this.sent.map(({ step }) => step);
  }

  /** The steps whose replies later ones can build on. */
  get accepted(): Script {
    return this.sent.filter(isAccepted).map(({ step }) => step);
  }

  /** Sends a step under a new id. Only one that changes nothing may be left out by `isWanted`. */
  send(step: Step, isWanted?: (answer: Answer) => boolean): Promise<SentStep | undefined> {
    return this.sendAsNumbered({ ...step, id: this.lastId + 1 }, isWanted);
  }

  /** Sends steps that may refer to each other, under new ids, until one is not accepted. */
  async append(steps: Step[]): Promise<SentStep[]> {
    const all: SentStep[] = [];
    for (const step of renumbered(steps, this.lastId + 1)) {
      const sent = await this.sendAsNumbered(step);
      if (sent) all.push(sent);
      if (!isAccepted(sent)) break;
    }
    return all;
  }

  async sendAsNumbered(step: Step, isWanted?: (answer: Answer) => boolean): Promise<SentStep | undefined> {
    this.lastId = Math.max(this.lastId, step.id);
    const [answer] = (this.isOpen && (await this.sendNext([step]))) || [];
    if (!answer) return undefined;
    const isKept = isSound(answer) && (isWanted?.(answer) ?? true);
    if (isKept) this.sent.push({ step, answer });
    await this.onReply(step, answer, isKept);
    return isSound(answer) ? { step, answer } : undefined;
  }

  /** The step, and those that it needs. */
  leadingTo(step: Step): Script {
    return withNeeds([...this.script.filter(({ id }) => id !== step.id), step], step);
  }

  remove({ id }: Step): void {
    const left = without(this.script, id);
    this.sent = this.sent.filter(({ step }) => left.includes(step));
  }
}
