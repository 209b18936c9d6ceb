// Gets a request through to each route. The data that a route needs is first created through the API, as one of the
// users.
import {
  changesData,
  Flow,
  hasBody,
  isLeaf,
  isParameter,
  isWrite,
  leavesOf,
  mapInputs,
  mapLeaves,
  renumbered,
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
import { bodiesFor, sendOne, sendUntilAccepted, succeeded, type Sent } from './bodies.ts';
import type { Learner } from './learner.ts';
import { wantsLogin } from './login/carriers.ts';
import {
  asUser,
  LOGIN_PATH,
  pathOf,
  personalised,
  STEP_IDS_PER_USER,
  type Session,
} from './login/session.ts';
import { joinScripts, pathsFor, referenceFor, visitReply, type Visit } from './references.ts';

/** Routes are tried twice, since one may need an item that a later one creates. */
const MAX_PASSES = 2;
const MAX_ROUTES = 300;
const MAX_WRITES_BEFORE = 8;
const METHOD_ORDER = ['POST', 'GET', 'PUT', 'PATCH', 'DELETE'];
const ABOUT_ACCOUNT = /forgot|reset|resend/i;
const ENDS_SESSION = /log-?out|sign-?out|refresh|passw/i;

export class Visitor {
  private readonly visits: Visit[] = [];
  /** Step ids are unique across all of the visitor's scripts, so that any two can be joined. */
  private lastId: number;

  constructor(
    private readonly learner: Learner,
    private readonly knowledge: AppKnowledge,
    private readonly sessions: Session[],
    private readonly recordings: Recording[],
  ) {
    this.lastId = (sessions.length + 1) * STEP_IDS_PER_USER;
  }

  async visitAll(routes: NamedRequest[]): Promise<void> {
    const rank = ({ step }: NamedRequest) =>
      10 * step.path.filter(isParameter).length + METHOD_ORDER.indexOf(step.method);
    const ordered = routes.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_ROUTES);
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const known = this.visits.length;
      for (const route of ordered) {
        if (!this.visits.some((visit) => visit.route === route)) await this.visit(route, routes);
      }
      if (known === this.visits.length) break;
    }
    for (const visit of this.visits) {
      await this.tryOtherUsersAndData(visit);
      await this.tryOtherIds(visit);
    }
  }

  /**
   * Sends a recording with new items in place of those that its bodies name by id. Its own may be used up, as a room is
   * that an earlier recording has booked.
   */
  async replayOnNewItems({ script, statuses }: Recording): Promise<void> {
    let before: Script = [];
    const steps = renumbered(script, this.lastId + 1).map((step) =>
      mapInputs(step, (leaf, path) => {
        const isLiteral = path[0] === 'body' && !(leaf instanceof Flow);
        const reference = isLiteral ? referenceFor(nameAt(path), this.visits, undefined) : undefined;
        if (reference) before = joinScripts(before, reference.before);
        return reference?.flow ?? leaf;
      }),
    );
    this.lastId += script.length;
    if (before.length)
      await this.learner.attempt([...before, ...steps], (status) => status === statuses.at(-1));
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
    const { sendAndLearn } = this.learner;
    const scriptFor = (inputs: Value, isReferring: boolean): Script => {
      let steps = before;
      const given = mapLeaves(inputs, (leaf, path) => {
        const reference = isReferring ? referenceFor(nameAt(path), this.visits, user) : undefined;
        if (reference) steps = joinScripts(steps, reference.before);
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
        ...joinScripts(steps, user?.steps ?? []),
        user ? asUser({ ...step, ...own }, user) : { ...step, ...own },
      ];
    };
    const required = route.inputs && !hasBody(step) ? partOf(sampleOf(route.inputs, partOf, false)) : {};
    const tries = hasBody(step) ? bodies : [required];
    const referring = await sendUntilAccepted(sendAndLearn, tries, (inputs) => scriptFor(inputs, true));
    const refers = tries.some((inputs) =>
      leavesOf(inputs).some(([path]) => referenceFor(nameAt(path), this.visits, user)),
    );
    return succeeded(referring) || !refers
      ? referring
      : sendUntilAccepted(sendAndLearn, tries, (inputs) => scriptFor(inputs, false));
  }

  private keep(route: NamedRequest, { script, answers }: Sent, user: Session | undefined): void {
    const step = script.at(-1) as Step;
    const { knowledge } = this;
    const isKnown = knowledge.examples.get(routeOf(step))?.some((each) => each.length >= script.length);
    this.visits.push({ route, script, answers, user, isNew: !isKnown || !!user });
    if (isKnown && !user) return;
    this.learner.keep(script, answers);
    const full = route.inputs ? partOf(sampleOf(route.inputs, partOf, true)) : {};
    for (const [name, value] of Object.entries(full))
      knowledge.takes(hasBody(step) ? knowledge.fields : knowledge.parameters, routeOf(step), name, value);
  }

  /**
   * Sends the same request anonymously and as another user, and repeats a read of a list once the list has more
   * items.
   */
  private async tryOtherUsersAndData(visit: Visit): Promise<void> {
    const { script, user, route, isNew } = visit;
    if (!isNew) return;
    const [before, step] = [script.slice(0, -1), script.at(-1) as Step];
    const bare = { ...step, headers: {}, after: undefined };
    const isOwned = step.path.some((leaf) => leaf instanceof Flow);
    const hasCookie = !!user && !Object.keys(user.headers).some((name) => !/[cx]srf/.test(name));
    if (user && !(isOwned && hasCookie))
      await this.learner.attempt([...(isOwned ? before : []), bare], isAnswered);
    const other = user && this.sessions.findLast((each) => each !== user && each.isSeeded === user.isSeeded);
    if (other && (isOwned || other.isSeeded))
      await this.learner.attempt([...joinScripts(before, other.steps), asUser(bare, other)], isAnswered);
    if (isWrite(step) || !hasList(visitReply(visit))) return;

    const creator = this.visits.find(
      (each) => each.route.step.method === 'POST' && pathOf(each.route.step) === pathOf(route.step),
    );
    const writes = creator ? this.withLastStepTwice(creator.script) : this.writesOfTwoUsers(user, other);
    // A nested list is read under the parent that the writes went to.
    const path = creator ? (creator.script.at(-1) as Step).path : step.path;
    const fuller = [
      ...joinScripts(joinScripts(writes, creator ? [] : before), user?.steps ?? []),
      { ...step, path },
    ];
    const sent = await sendOne(this.learner.sendAndLearn, fuller);
    if (succeeded(sent) && sent.answers.every(({ status }) => status < 400))
      this.learner.keep(fuller, sent.answers);
  }

  /**
   * Sends a request about one item with an id that does not exist, and again with a second item in the app, which is
   * then read. With only one item, a query that has lost its condition would answer as before.
   */
  private async tryOtherIds({ script, answers }: Visit): Promise<void> {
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
    const creator = fresh[made];
    if (!creator || !changesData(creator)) return;
    const other = { ...renewed(creator, fresh), id: ++this.lastId };
    const path = step.path.with(at, new Flow(other.id, id.path, id.prefix));
    const read = { id: ++this.lastId, method: 'GET', path: path.slice(0, at + 1), query: {} };
    const { headers, after } = step;
    const last = isWrite(step) ? [step, { ...read, headers, after }] : [{ ...step, path }];
    await this.learner.attempt([...fresh, other, ...last]);
  }

  private withLastStepTwice(script: Script): Script {
    const fresh = this.learner.withFresh(script);
    return [...fresh, { ...renewed(fresh.at(-1) as Step, fresh), id: ++this.lastId }];
  }

  /** The writes of another user, and then those of this user. A feed needs both. */
  private writesOfTwoUsers(user: Session | undefined, other: Session | undefined): Script {
    const posts = this.visits
      .filter((visit) => visit.user === user && visit.route.step.method === 'POST')
      .filter(({ route: { step } }) => !ENDS_SESSION.test(pathOf(step)) && !LOGIN_PATH.test(pathOf(step)))
      .filter(({ script }) => !leavesOf(script.at(-1)?.body).some(([path]) => /passw/i.test(nameAt(path))))
      .slice(0, MAX_WRITES_BEFORE)
      .map(({ script }) => this.learner.withFresh(script));
    const own = posts.reduce(joinScripts, []);
    if (!other) return own;
    const theirs = posts
      .map((script) => script.at(-1) as Step)
      .filter((step) => !leavesOf([step.path, step.body ?? null]).some(([, leaf]) => leaf instanceof Flow))
      .map((step) =>
        asUser({ ...renewed(step, own), id: ++this.lastId, headers: {}, after: undefined }, other),
      );
    return joinScripts([...other.steps, ...theirs], own);
  }
}

const isAnswered = (status: number) => status < 500;

const hasList = (reply: Json | undefined) =>
  Array.isArray(reply) || Object.values(partOf(reply)).some(Array.isArray);
