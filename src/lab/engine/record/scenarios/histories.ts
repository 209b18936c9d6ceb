// Changes what happens before a request that is close to the bug: a step is left out, steps are sent twice, or another write
// comes between. That reaches an order that is not paid, a second order, a tie, or an item that was archived meanwhile.
import {
  changesData,
  isWrite,
  keyOfScript,
  lastOf,
  lastRoute,
  nameAt,
  nextId,
  pointedAt,
  renumbered,
  routeOf,
  subjectsOf,
  without,
  type Leaf,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { isWord } from './choices.ts';
import { withOwnRows } from './own-rows.ts';
import { inputsOfRequest, withInputValues } from './request-inputs.ts';
import { DISTANCE, isSequential, type RecordScope } from './scope.ts';
import { inTurns, type ScenarioTools } from './sweep.ts';
import { distinctValues, tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted, type Scenario } from './writer.ts';

const [MAX_STARTS, MAX_CHOICES, MAX_OTHER_REQUESTS, MAX_DRAWS] = [8, 6, 3, 3];
/** The first start is a witness, if one has a write. It gets so many histories for each that another gets. */
const WITNESS_WEIGHT = 3;

/** Sends the steps that come before a start's last. False if the app refuses one. */
type History = (scenario: Scenario) => Promise<boolean>;

export const varyHistories = (scope: RecordScope, share: number, tools: ScenarioTools): Promise<void> =>
  new HistoryWriter(scope, tools).run(share);

class HistoryWriter {
  private tags = 0;

  constructor(
    private readonly scope: RecordScope,
    private readonly tools: ScenarioTools,
  ) {}

  async run(share: number): Promise<void> {
    const { writer } = this.tools;
    const end = writer.cost + share;
    const starts: Script[] = [];
    for (const script of this.starts()) starts.push(await this.onOwnRows(script));
    const histories = starts.map((start) =>
      inTurns([this.omissions(start), this.repeats(start), this.insertions(start)]).map((history) => ({
        start,
        history,
      })),
    );
    for (const { start, history } of inTurns(histories, [WITNESS_WEIGHT])) {
      const scenario = writer.cost < end && (await writer.open([]));
      if (scenario && (await history(scenario))) await this.finish(scenario, start);
    }
  }

  /** The script with rows of its own in place of seeded ones, if the app answers that as it should. */
  private async onOwnRows(script: Script): Promise<Script> {
    const own = withOwnRows(script, this.tools.values.knowledge);
    const trial = own !== script && (await this.tools.writer.open(own.slice(0, -1), { isTrial: true }));
    return trial && trial.sent.every(isAccepted) ? own : script;
  }

  /** Scripts that end close to the bug, one for each series of routes. A read with no set-up follows each write that it shows. */
  private starts(): Script[] {
    const { witnesses, bases, feeding, explored } = this.scope;
    const close = bases.filter(({ distance }) => distance < DISTANCE.nearby);
    const routes = new Set(close.map(({ step }) => routeOf(step)));
    const known = explored.plain.filter(
      ({ script, status }) => status < 400 && routes.has(lastRoute(script)),
    );
    const read = close.find(({ step, lead }) => !isWrite(step) && !lead.script.some(changesData))?.lead
      .script;
    const fed = feeding
      .toSorted((a, b) => b.length - a.length)
      .flatMap((script) => (read ? [[...script, ...pointedAt(script, read)]] : []));
    const scripts = [...witnesses, ...inTurns([fed, known.map(({ script }) => script)])].filter(
      (script) => isSequential(script) && script.some(changesData),
    );
    const key = (script: Script) => String(script.map(routeOf));
    return scripts
      .filter((script, at) => scripts.findIndex((other) => key(other) === key(script)) === at)
      .slice(0, MAX_STARTS);
  }

  private omissions(start: Script): History[] {
    return start
      .slice(0, -1)
      .filter(changesData)
      .map(({ id }) => without(start, id))
      .filter((left) => left.includes(lastOf(start)))
      .map((left) => (scenario) => this.sendAll(scenario, left.slice(0, -1)));
  }

  /** The steps from some write on are sent twice. The extra ones come first or second, as they are or with drawn values. */
  private repeats(start: Script): History[] {
    const setUp = start.slice(0, -1);
    const firsts = [...start.keys()].filter((at) => changesData(start[at] as Step));
    const orders = [
      { isFirst: false, isDrawn: false },
      { isFirst: true, isDrawn: true },
      { isFirst: false, isDrawn: true },
    ];
    return orders.flatMap(({ isFirst, isDrawn }) =>
      firsts.map((from): History => async (scenario) => {
        const extra = renumbered(from < setUp.length ? setUp.slice(from) : start.slice(from), nextId(start));
        const sendOwn = () => this.sendAll(scenario, setUp.slice(from));
        const sendExtra = () => this.sendAll(scenario, extra, isDrawn);
        if (!(await this.sendAll(scenario, setUp.slice(0, from)))) return false;
        return isFirst ? (await sendExtra()) && sendOwn() : (await sendOwn()) && sendExtra();
      }),
    );
  }

  /** Each known write that can be aimed at a row of the script. Deletions come last. */
  private insertions(start: Script): History[] {
    const setUp = start.slice(0, -1);
    const isDeletion = (script: Script) => Number(lastOf(script).method === 'DELETE');
    const known = this.tools.values.writes.sort((a, b) => isDeletion(a) - isDeletion(b));
    const writes = known.flatMap((example) => {
      const [step, more] = pointedAt(setUp, example);
      return step && !more && subjectsOf(step).length ? [this.stateChanges(step)] : [];
    });
    return inTurns(writes).map((write) => (scenario) => this.sendAll(scenario, [...setUp, write]));
  }

  /** The write with each value of its flags and of its fields that take one of a few words, and then as it is. */
  private stateChanges(step: Step): Step[] {
    const { values } = this.tools;
    const { present, missing } = inputsOfRequest(step, values.knowledge);
    const bare =
      step.method === 'PATCH' && present.every(([path]) => path.length === 2) ? { ...step, body: {} } : step;
    const changes = [...present, ...missing].map(([path, leaf]) => {
      const known: Leaf[] = typeof leaf === 'boolean' ? [!leaf, leaf] : values.of(step, nameAt(path), leaf);
      const isChoice = typeof leaf === 'boolean' || (known.length <= MAX_CHOICES && known.every(isWord));
      return isChoice ? known.map((value) => withInputValues(bare, [[path, value]])) : [];
    });
    return [...inTurns(changes).slice(0, MAX_CHOICES), step];
  }

  /**
   * A step is sent with its own unique texts where the app allows, so that two orders are one customer's. Other
   * values are drawn if it is refused, as when the product has sold out.
   */
  private async sendAll(scenario: Scenario, steps: Step[], isDrawn = false): Promise<boolean> {
    const tag = tagOf(++this.tags);
    for (const step of steps) {
      const draws = changesData(step) && !step.capture ? MAX_DRAWS : 0;
      const drawn = Array.from({ length: draws }, () => this.tools.drawer.draw(step, scenario.sent));
      const forms = (isDrawn ? [...drawn, step] : [step, ...drawn]).flatMap((each) => [
        each,
        withTaggedTexts(each, tag),
      ]);
      let isSent = false;
      for (const form of distinctValues(forms))
        isSent ||= isAccepted(await scenario.sendAsNumbered(form, ({ status }) => status < 400));
      if (!isSent) return false;
    }
    return true;
  }

  /** Sends the start's last request, and other ordinary requests to its route. */
  private async finish(scenario: Scenario, start: Script): Promise<void> {
    const { drawer, random, readBacks, values } = this.tools;
    const last = lastOf(start);
    const known = (values.knowledge.examples.get(routeOf(last)) ?? [])
      .map(lastOf)
      .filter(({ query, body }) => !subjectsOf({ ...last, path: [], query, body }).length)
      .map(({ query, body }) => ({ ...last, query, body }));
    const others = [
      ...random.shuffled(known).slice(0, MAX_OTHER_REQUESTS),
      ...Array.from({ length: isWrite(last) ? 1 : MAX_DRAWS }, () => drawer.draw(last, scenario.sent)),
    ];
    const distinct = new Map([last, ...others].map((step) => [keyOfScript([step]), step]));
    for (const step of distinct.values()) {
      const sent = await scenario.send(step === last ? step : withTaggedTexts(step, tagOf(++this.tags)));
      if (step !== last || !isAccepted(sent) || !isWrite(step)) continue;
      const { accepted } = scenario;
      for (const read of readBacks.ofWrite(accepted, sent.step).slice(accepted.length))
        await scenario.send(read);
    }
  }
}
