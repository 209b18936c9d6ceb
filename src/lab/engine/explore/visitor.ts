// Gets a request through to each route. It first makes what the route is about through the API, as one of the users.
import {
  changesData,
  Flow,
  hasBody,
  isLeaf,
  isParameter,
  isWrite,
  leavesOf,
  mapLeaves,
  nameAt,
  partOf,
  Random,
  renewed,
  routeOf,
  sampleOf,
  unknownId,
  valueAt,
  type AppKnowledge,
  type Json,
  type Leaf,
  type NamedRequest,
  type Recording,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';
import { bodiesFor, completed, sendOne, succeeded, type Sent } from './bodies.ts';
import type { Learner } from './learner.ts';
import { wantsLogin } from './login/carriers.ts';
import { asUser, IDS_A_USER, LOGIN_PATH, pathOf, personalised, type Session } from './login/session.ts';
import { joined, pathsFor, referenceFor, type Visit } from './references.ts';

/** A route may need what a later one makes. */
const ROUNDS = 2;
const MOST_ROUTES = 300;
const MOST_WRITES_BEFORE = 8;
const ORDER = ['POST', 'GET', 'PUT', 'PATCH', 'DELETE'];
const ABOUT_ACCOUNT = /forgot|reset|resend/i;
const ENDS_SESSION = /log-?out|sign-?out|refresh|passw/i;

export class Visitor {
  private readonly visits: Visit[] = [];
  /** Ids are unique over all of its scripts, so that any two can be joined. */
  private lastId: number;

  constructor(
    private readonly learner: Learner,
    private readonly knowledge: AppKnowledge,
    private readonly sessions: Session[],
    private readonly recordings: Recording[],
  ) {
    this.lastId = (sessions.length + 1) * IDS_A_USER;
  }

  async visitAll(routes: NamedRequest[]): Promise<void> {
    const rank = ({ step }: NamedRequest) =>
      10 * step.path.filter(isParameter).length + ORDER.indexOf(step.method);
    const ordered = routes.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ROUTES);
    for (let round = 0; round < ROUNDS; round++) {
      const known = this.visits.length;
      for (const route of ordered) {
        if (!this.visits.some((visit) => visit.route === route)) await this.visit(route, routes);
      }
      if (known === this.visits.length) break;
    }
    for (const visit of this.visits) {
      await this.vary(visit);
      await this.amongOthers(visit);
    }
  }

  private async visit(route: NamedRequest, routes: NamedRequest[]): Promise<void> {
    const bodies = hasBody(route.step) ? bodiesFor(route, routes, this.recordings) : [];
    for (const user of this.sessions.length ? this.sessions : [undefined]) {
      let isRefused = false;
      for (const { before, path } of pathsFor(route.step, this.visits, this.sessions, user)) {
        const step = { ...route.step, id: ++this.lastId, path };
        const sent = await this.sendAs(user, before, step, route, bodies);
        if (succeeded(sent) && !wantsLogin(sent.answer)) return this.keep(route, sent, user);
        isRefused ||= wantsLogin(sent.answer);
      }
      // Only a refusal is a reason to try the next user, who may have more rights.
      if (!isRefused) return;
    }
  }

  private async sendAs(
    user: Session | undefined,
    before: Script,
    step: Step,
    route: NamedRequest,
    bodies: Value[],
  ): Promise<Sent> {
    const { probe } = this.learner;
    const scriptFor = (inputs: Value, isReferring: boolean): Script => {
      let steps = before;
      const given = mapLeaves(inputs, (leaf, path) => {
        const reference = isReferring ? referenceFor(nameAt(path), this.visits, user) : undefined;
        if (reference) steps = joined(steps, reference.before);
        return reference?.flow ?? leaf;
      });
      const isAboutAccount = user && (LOGIN_PATH.test(pathOf(step)) || ABOUT_ACCOUNT.test(pathOf(step)));
      const query = Object.entries(given as Record<string, Value>).filter(([, value]) => isLeaf(value));
      const own = hasBody(step)
        ? {
            body: isAboutAccount ? personalised(given, user.account) : given,
            isForm: user?.steps.some(({ isForm }) => isForm) || undefined,
          }
        : { query: { ...(Object.fromEntries(query) as Record<string, Leaf>), ...step.query } };
      return [
        ...joined(steps, user?.steps ?? []),
        user ? asUser({ ...step, ...own }, user) : { ...step, ...own },
      ];
    };
    const required = route.inputs && !hasBody(step) ? partOf(sampleOf(route.inputs, partOf, false)) : {};
    const tries = hasBody(step) ? bodies : [required];
    const referring = await completed(probe, tries, (inputs) => scriptFor(inputs, true));
    const refers = tries.some((inputs) =>
      leavesOf(inputs).some(([path]) => referenceFor(nameAt(path), this.visits, user)),
    );
    return succeeded(referring) || !refers
      ? referring
      : completed(probe, tries, (inputs) => scriptFor(inputs, false));
  }

  private keep(route: NamedRequest, { script, answers, answer }: Sent, user: Session | undefined): void {
    const step = script.at(-1) as Step;
    const { knowledge } = this;
    const isKnown = knowledge.examples.get(routeOf(step))?.some((each) => each.length >= script.length);
    this.visits.push({ route, script, answers, reply: answer.json, user, isNew: !isKnown || !!user });
    if (isKnown && !user) return;
    this.learner.keep(script, answers);
    const full = route.inputs ? partOf(sampleOf(route.inputs, partOf, true)) : {};
    for (const [name, value] of Object.entries(full))
      knowledge.takes(hasBody(step) ? knowledge.fields : knowledge.parameters, routeOf(step), name, value);
  }

  /** The same request from a stranger and from another user, and a read again once there is more to read. */
  private async vary({ script, user, route, reply, isNew }: Visit): Promise<void> {
    if (!isNew) return;
    const [before, step] = [script.slice(0, -1), script.at(-1) as Step];
    const bare = { ...step, headers: {}, after: undefined };
    const isOwned = step.path.some((leaf) => leaf instanceof Flow);
    const hasCookie = !!user && !Object.keys(user.headers).some((name) => !/[cx]srf/.test(name));
    if (user && !(isOwned && hasCookie))
      await this.learner.attempt([...(isOwned ? before : []), bare], isAnswered);
    const other = user && this.sessions.findLast((each) => each !== user && each.isSeeded === user.isSeeded);
    if (other && (isOwned || other.isSeeded))
      await this.learner.attempt([...joined(before, other.steps), asUser(bare, other)], isAnswered);
    if (isWrite(step) || !hasList(reply)) return;

    const maker = this.visits.find(
      (each) => each.route.step.method === 'POST' && pathOf(each.route.step) === pathOf(route.step),
    );
    const writes = maker ? this.twice(maker.script) : this.everything(user, other);
    // A list under a thing is read where it was written.
    const path = maker ? (maker.script.at(-1) as Step).path : step.path;
    const fuller = [...joined(joined(writes, maker ? [] : before), user?.steps ?? []), { ...step, path }];
    const sent = await sendOne(this.learner.probe, fuller);
    if (succeeded(sent) && sent.answers.every(({ status }) => status < 400))
      this.learner.keep(fuller, sent.answers);
  }

  /**
   * A request about one thing, sent for an id that nothing has, and sent beside a second thing that is then read.
   * With only one thing in the app, a query that has lost its condition answers as before.
   */
  private async amongOthers({ script, answers }: Visit): Promise<void> {
    const [before, step] = [script.slice(0, -1), script.at(-1) as Step];
    const at = step.path.findLastIndex((leaf) => leaf instanceof Flow);
    const id = step.path[at];
    if (!(id instanceof Flow)) return;
    const made = script.findIndex((each) => each.id === id.step);
    const sample = valueAt(answers[made]?.json, id.path);
    const unknown = isLeaf(sample) && unknownId(sample, new Random(routeOf(step)));
    if (unknown)
      await this.learner.attempt([...before, { ...step, path: step.path.with(at, unknown) }], isAnswered);

    const fresh = this.learner.withFresh(before);
    const maker = fresh[made];
    if (!maker || !changesData(maker)) return;
    const other = { ...renewed(maker, fresh), id: ++this.lastId };
    const path = step.path.with(at, new Flow(other.id, id.path, id.prefix));
    const read = { id: ++this.lastId, method: 'GET', path: path.slice(0, at + 1), query: {} };
    const { headers, after } = step;
    const last = isWrite(step) ? [step, { ...read, headers, after }] : [{ ...step, path }];
    await this.learner.attempt([...fresh, other, ...last]);
  }

  private twice(script: Script): Script {
    const fresh = this.learner.withFresh(script);
    return [...fresh, { ...renewed(fresh.at(-1) as Step, fresh), id: ++this.lastId }];
  }

  /** What another user makes, and then what this one does. A feed needs both. */
  private everything(user: Session | undefined, other: Session | undefined): Script {
    const posts = this.visits
      .filter((visit) => visit.user === user && visit.route.step.method === 'POST')
      .filter(({ route: { step } }) => !ENDS_SESSION.test(pathOf(step)) && !LOGIN_PATH.test(pathOf(step)))
      .filter(({ script }) => !leavesOf(script.at(-1)?.body).some(([path]) => /passw/i.test(nameAt(path))))
      .slice(0, MOST_WRITES_BEFORE)
      .map(({ script }) => this.learner.withFresh(script));
    const own = posts.reduce(joined, []);
    if (!other) return own;
    const theirs = posts
      .map((script) => script.at(-1) as Step)
      .filter((step) => !leavesOf([step.path, step.body ?? null]).some(([, leaf]) => leaf instanceof Flow))
      .map((step) =>
        asUser({ ...renewed(step, own), id: ++this.lastId, headers: {}, after: undefined }, other),
      );
    return joined([...other.steps, ...theirs], own);
  }
}

const isAnswered = (status: number) => status < 500;

const hasList = (reply: Json | undefined) =>
  Array.isArray(reply) || Object.values(partOf(reply)).some(Array.isArray);
