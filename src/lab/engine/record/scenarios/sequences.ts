// Random sequences of ordinary requests on a few rows. They reach states that no single request does: a clash with a second
// row, a cancelled order that is counted, another user's item, a cache that a write has left stale.
import {
  changesData,
  Flow,
  inputsOf,
  isWrite,
  withNeeds,
  lastOf,
  lastRoute,
  pointedAt,
  routeOf,
  subjectsOf,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { nounsIn } from './read-backs.ts';
import { DISTANCE, type RecordScope } from './scope.ts';
import type { ScenarioTools } from './sweep.ts';
import { tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted, type Scenario, type SentStep } from './writer.ts';

const WRITES_PER_SEQUENCE = 16;
/** A drawn write that the app refuses is drawn anew, up to so many times. */
const MAX_DRAWS = 5;
/** The chance that a write gets new parents, is aimed at a seeded row, begins as a copy of an earlier one, or is another user's. */
const [NEW_PARENTS_CHANCE, SEEDED_CHANCE, COPY_CHANCE, OTHER_USER_CHANCE] = [0.1, 0.15, 0.5, 0.15];
/** A deletion ends what can be done with a row, so it is drawn less often. */
const DELETION_CHANCE = 0.35;

/** For each route, the scripts that end in a request to it. */
type Routes = Script[][];

export class SequenceWriter {
  /** One route is picked from a list, after a list is picked. So the routes of the first lists come up most. */
  private readonly writes: Routes[];
  private readonly reads: Routes[];
  /** For each user, a script that logs in and sends one request. */
  private readonly users: Script[];
  /** Known scripts that succeed, with the steps that put their rows in the right state. */
  private readonly flows: Script[];
  private tags = 0;

  constructor(
    { bases, feeding, explored }: RecordScope,
    private readonly tools: ScenarioTools,
  ) {
    const { examples } = explored.knowledge;
    const within = (distance: number): Routes => {
      const near = bases.filter((base) => base.distance <= distance);
      return [...new Set(near.map(({ step }) => routeOf(step)))].map((route) => [
        ...near
          .filter(({ step }) => routeOf(step) === route)
          .map(({ lead, step }) => withNeeds(lead.script, step)),
        ...(examples.get(route) ?? []),
      ]);
    };
    const [faulty, close, all] = [within(DISTANCE.witness), within(DISTANCE.changed), [...examples.values()]];
    const nouns = new Set(
      close
        .flat(2)
        .filter(({ login }) => !login)
        .flatMap(nounsIn),
    );
    const related = all.filter(
      ([script]) => script && nounsIn(lastOf(script)).some((noun) => nouns.has(noun)),
    );
    const fed = [...new Set(feeding.map(lastRoute))].map((route) => examples.get(route) ?? []);
    const only = (isWanted: (step: Step) => boolean) => (routes: Routes) =>
      routes.filter(([script]) => script && isWanted(lastOf(script)));
    this.writes = [faulty, close, close, fed, related, related, all].map(only(changesData));
    this.reads = [faulty, faulty, close, related].map(only((step) => !isWrite(step)));
    this.flows = explored.plain.flatMap(({ script, status }) =>
      status < 400 && script.length > 1 && !script.some(({ login, together }) => login ?? together)
        ? [script]
        : [],
    );
    this.users = usersAmong(explored.plain.map(({ script }) => script));
  }

  /** Adds a sequence that begins with this script. With `isRead` false, it only adds data. */
  async add(start: Script, { isRead = true } = {}): Promise<void> {
    const { random } = this.tools;
    const scenario = await this.opened(start);
    for (let left = WRITES_PER_SEQUENCE; scenario?.isOpen && left > 0; left--) {
      const example = random.pick(random.pickAmong(...this.writes) ?? []);
      if (example && lastOf(example).method === 'DELETE' && !(isRead && random.chance(DELETION_CHANCE)))
        continue;
      const sent = example && (await this.write(scenario, example, isRead));
      if (example && !isAccepted(sent)) await this.sendFlow(scenario, lastRoute(example));
      if (isRead) await this.read(scenario, sent);
    }
    if (scenario?.accepted.length && isRead)
      for (const read of this.tools.readBacks.ofAllRoutes(scenario.accepted, lastOf(scenario.accepted)))
        await scenario.send(read);
  }

  /**
   * Sends the script with drawn values in each step. A price may be wrong only for some rate of the room that was made two
   * steps before. A step that the app does not accept that way is sent as it is.
   */
  async opened(script: Script): Promise<Scenario | undefined> {
    const { writer, drawer } = this.tools;
    const scenario = await writer.open([]);
    for (const step of scenario ? script : []) {
      let sent: SentStep | undefined;
      for (let draws = 0; draws < (step.login || step.capture ? 0 : MAX_DRAWS) && !isAccepted(sent); draws++)
        sent = await scenario?.sendAsNumbered(drawer.draw(step, scenario.sent), ({ status }) => status < 400);
      if (!isAccepted(sent) && !isAccepted(await scenario?.sendAsNumbered(step))) break;
    }
    return scenario;
  }

  /** Sends drawn variants of the example's last step, until the app has accepted so many. */
  async repeat(scenario: Scenario, example: Script, times: number): Promise<void> {
    for (let [left, tries] = [times, 2 * times]; left > 0 && tries > 0; tries--)
      if (isAccepted(await this.write(scenario, example, false))) left--;
  }

  /** A checkout needs a filled cart, and a shipment a paid order. Only a whole known script brings that about. */
  private async sendFlow(scenario: Scenario, route: string): Promise<void> {
    const flow = this.tools.random.pick(this.flows.filter((script) => lastRoute(script) === route)) ?? [];
    const tag = tagOf(++this.tags);
    await scenario.append(flow.map((step) => withTaggedTexts(step, tag)));
  }

  /** Sends what the example needs and the scenario lacks, and returns its last step, aimed at the scenario's data. */
  private async prepared(
    scenario: Scenario,
    example: Script,
    known = scenario.accepted,
  ): Promise<Step | undefined> {
    const { random } = this.tools;
    // The latest rows are picked most, so that requests meet on them.
    const choose = (steps: Step[]) => random.pickAmong(steps.slice(-2), steps);
    const needed = pointedAt(known, example, choose).slice(0, -1);
    const tag = tagOf(++this.tags);
    const sent = await scenario.append(
      needed.map((step) => (step.login ? step : withTaggedTexts(step, tag))),
    );
    if (sent.length < needed.length || !sent.every(isAccepted)) return undefined;
    const [step, more] = pointedAt(scenario.accepted, example, needed.length ? undefined : choose);
    return more ? undefined : step;
  }

  private async write(
    scenario: Scenario,
    example: Script,
    keepsRefusals: boolean,
  ): Promise<SentStep | undefined> {
    const { random, drawer, values } = this.tools;
    const known = random.chance(NEW_PARENTS_CHANCE)
      ? scenario.accepted.filter(({ login }) => login)
      : undefined;
    let step = await this.prepared(scenario, example, known);
    if (!step) return undefined;
    const route = routeOf(step);
    const earlier = random.pick(scenario.accepted.filter((each) => routeOf(each) === route && !each.login));
    if (earlier && step.method === 'POST' && random.chance(COPY_CHANCE))
      step = { ...step, body: earlier.body };
    if (random.chance(SEEDED_CHANCE)) step = random.pick(values.onSeededRows(step)) ?? step;
    step = await this.asAnyUser(scenario, step);

    let sent: SentStep | undefined;
    for (let draws = 0; draws < (step.body ? MAX_DRAWS : 1) && !isAccepted(sent); draws++) {
      const drawn = withTaggedTexts(drawer.draw(step, scenario.sent), tagOf(++this.tags));
      // A malformed request says little here. One that a rule about other rows refuses says much.
      const isTelling = (status: number) => keepsRefusals && (!draws || ![400, 404, 422].includes(status));
      sent = await scenario.send(drawn, ({ status }) => status < 400 || isTelling(status));
    }
    return sent;
  }

  private async asAnyUser(scenario: Scenario, step: Step): Promise<Step> {
    const { random } = this.tools;
    const user = this.users.length > 1 && random.chance(OTHER_USER_CHANCE) && random.pick(this.users);
    const theirs = user && (await this.prepared(scenario, user));
    return theirs ? { ...step, headers: { ...step.headers, ...theirs.headers }, after: theirs.after } : step;
  }

  /** Reads what was just written, reads something as before, or draws a read that is close to the bug. */
  private async read(scenario: Scenario, written: SentStep | undefined): Promise<void> {
    const { random, drawer, readBacks } = this.tools;
    const { accepted } = scenario;
    if (isAccepted(written) && random.chance(0.4))
      for (const read of readBacks.ofWrite(accepted, written.step).slice(accepted.length))
        await scenario.send(read);
    // A read of what the write refers to, such as its room's schedule, shows it from another side.
    const aroundWrite = isAccepted(written)
      ? readBacks.ofAllRoutes(scenario.leadingTo(written.step), written.step)
      : [];
    const ofOwnRows = random.pick(aroundWrite.filter((read) => subjectsOf(read).length));
    if (ofOwnRows) await scenario.send(ofOwnRows, ({ status }) => status < 400);
    const again = random.pick(accepted.filter((step) => !isWrite(step) && !step.login));
    if (again && random.chance(0.3)) await scenario.send(again);
    const example = random.pick(random.pickAmong(...this.reads) ?? []);
    const prepared = example && (await this.prepared(scenario, example));
    if (!prepared) return;
    const read = await this.asAnyUser(scenario, prepared);
    const candidates = [drawer.draw(read, scenario.sent), read];
    for (const step of random.chance(0.3) ? [{ ...read, query: {} }, ...candidates] : candidates)
      if (isAccepted(await scenario.send(step, ({ status }) => status !== 400 && status !== 422))) break;
  }
}

function usersAmong(scripts: Script[]): Script[] {
  const byUser = new Map<number, Script>();
  for (const script of scripts) {
    const last = lastOf(script);
    const tokens = inputsOf(last).flatMap(([[place], leaf]) =>
      place === 'headers' && leaf instanceof Flow ? leaf.step : [],
    );
    const user = script.find(({ id, login }) => login && tokens.includes(id))?.login;
    if (!user || last.login || byUser.has(user)) continue;
    const bare: Step = {
      ...last,
      path: [],
      query: {},
      body: undefined,
      after: last.after?.filter((id) => script.some((step) => step.id === id && step.login === user)),
    };
    byUser.set(user, withNeeds(script.with(-1, bare), bare));
  }
  return [...byUser.values()];
}
