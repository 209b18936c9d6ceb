// Finds out how to sign up and log in, by trying it on a started copy. The host file's `login` overrides any part.
import type { Login } from '../../../../contract/login.ts';
import {
  Flow,
  Fresh,
  IDENTITY,
  isParameter,
  isThrottled,
  labelOf,
  leavesOf,
  nameAt,
  refusalText,
  stepOf,
  textIn,
  withValue,
  type Host,
  type NamedRequest,
  type Recording,
  type Script,
  type Step,
  type Value,
} from '../../../source/index.ts';
import { bodiesFor, completed, sendOne, succeeded, type Sent } from '../bodies.ts';
import type { Send } from '../replayer.ts';
import { NEW_ACCOUNTS, seededAccounts } from './accounts.ts';
import { carriersOf, findProtected, openingCarrier, type ProtectedRequest } from './carriers.ts';
import { confirmations, mailStep } from './confirm.ts';
import { findCsrf, type Csrf } from './csrf.ts';
import {
  IDS_A_USER,
  LOGIN_PATH,
  pathOf,
  personalised,
  SIGNUP_PATH,
  type LoginAccount,
  type Session,
} from './session.ts';

const MOST_SEEDED = 3;
const MOST_FORMS = 3;
const USUAL_LOGINS: Value[] = [
  { email: '', password: '' },
  { username: '', password: '' },
];
const USUAL_SIGNUP = { email: '', username: '', name: 'Sample', password: '' };

/** A route that signs up or logs in, and the bodies to try on it. */
interface Form {
  step: Step;
  bodies: Value[];
}

export interface Logins {
  sessions: Session[];
  /** Why there is none, if the app seems to want one. */
  problem?: string;
}

const hasPassword = (body: Value | undefined) =>
  leavesOf(body).some(([path]) => /passw|^pwd$/i.test(nameAt(path)));

export async function findLogins(
  send: Send,
  host: Host,
  routes: NamedRequest[],
  recordings: Recording[],
): Promise<Logins> {
  const given = host.file.login;
  const formsFor = (pattern: RegExp, usual: Value[], own?: Pick<Login, 'path' | 'body'>): Form[] => {
    const [path = '', method = 'POST'] = own?.path?.split(' ').reverse() ?? [];
    const fitting = routes
      .filter(({ step }) => step.method === 'POST' && !step.path.some(isParameter))
      .filter(({ step }) =>
        path ? pathOf(step) === path : pattern.test(pathOf(step)) && !/refresh/.test(pathOf(step)),
      )
      // `/register` before `/users`, which may be for an administrator.
      .sort((a, b) => Number(/s$/.test(pathOf(a.step))) - Number(/s$/.test(pathOf(b.step))));
    const known: NamedRequest[] = path
      ? [fitting[0] ?? { step: stepOf(method, path), from: 'docs' }]
      : fitting;
    return known.slice(0, MOST_FORMS).map((route) => {
      const found = bodiesFor(route, routes, recordings);
      const bodies = own?.body ? [own.body] : [...found.filter(hasPassword), ...usual, {}];
      return { step: route.step, bodies };
    });
  };
  const logins = formsFor(LOGIN_PATH, USUAL_LOGINS, given);
  const signups = given?.users && !given.signup ? [] : formsFor(SIGNUP_PATH, [USUAL_SIGNUP], given?.signup);
  if (!given && !logins.length && !signups.length) return { sessions: [] };
  const locks = await findProtected(send, routes);
  if (!given && !locks.length) return { sessions: [] };

  const csrf = await findCsrf(
    send,
    routes,
    textIn(host.tree, (path) => host.scope.isSource(path)),
  );
  const search = new LoginSearch(send, {
    routes,
    logins,
    signups,
    locks,
    csrf,
    given,
    hasMailbox: !!host.file.services?.includes('smtp'),
  });
  return search.run(
    given?.users && !given.signup ? given.users : given ? [] : seededAccounts(host, recordings),
  );
}

interface Known {
  routes: NamedRequest[];
  logins: Form[];
  signups: Form[];
  locks: ProtectedRequest[];
  csrf: Csrf | undefined;
  given: Login | undefined;
  hasMailbox: boolean;
}

class LoginSearch {
  private readonly sessions: Session[] = [];
  /** The first thing that went wrong. */
  private problem: string | undefined;
  private isThrottled = false;

  constructor(
    private readonly send: Send,
    private readonly known: Known,
  ) {}

  async run(seeded: LoginAccount[]): Promise<Logins> {
    const { given } = this.known;
    if (
      given?.headers &&
      !given.path &&
      !given.signup &&
      !JSON.stringify(given.headers).includes('{token}')
    ) {
      for (const account of given.users ?? [{}]) this.add(await this.opened([], account, true));
      return this.result();
    }
    const renewed = (user: LoginAccount): LoginAccount =>
      Object.fromEntries(
        Object.entries(user).map(([name, value]) => [
          name,
          IDENTITY.test(name) && typeof value === 'string' ? new Fresh(value) : value,
        ]),
      );
    for (const account of (given?.signup && given.users?.map(renewed)) ?? NEW_ACCOUNTS)
      if (!this.add(await this.signedUp(account))) break;

    const most = this.sessions.length + (given ? Infinity : MOST_SEEDED);
    const rank = (account: LoginAccount) =>
      Number(!given && !/admin/i.test(JSON.stringify([account.email, account.username])));
    for (const account of seeded.toSorted((a, b) => rank(a) - rank(b))) {
      const isKnown = this.sessions.some(({ account: { email, username } }) =>
        email ? email === account.email : username === account.username,
      );
      if (this.sessions.length >= most || this.isThrottled) break;
      if (given || !isKnown) this.add(await this.loggedIn([], account, true));
    }
    return this.result();
  }

  private result(): Logins {
    const { sessions, problem = 'no route signs up, and no seeded account was found' } = this;
    return sessions.length ? { sessions } : { sessions, problem };
  }

  private add(session: Session | undefined): boolean {
    return !!session && this.sessions.push(session) > 0;
  }

  /** The steps so far and then these, each after the one before, as part of the next user's login. */
  private followed(before: Script, ...steps: Step[]): Script {
    const login = this.sessions.length + 1;
    return steps.reduce((script, step) => {
      const after = script.slice(-1).map(({ id }) => id);
      return [...script, { ...step, id: login * IDS_A_USER + script.length, login, after }];
    }, before);
  }

  /** The steps so far, and then one that fetches a CSRF token if the app has them. */
  private withCsrf(before: Script): Pick<Session, 'steps' | 'headers'> {
    const { csrf } = this.known;
    if (!csrf) return { steps: before, headers: {} };
    const steps = this.followed(before, csrf.step);
    return { steps, headers: { [csrf.header]: new Flow((steps.at(-1) as Step).id, csrf.path) } };
  }

  /** What a form answers, as JSON and then as a web form. */
  private async *submitted(
    before: Script,
    { step, bodies }: Form,
    account: LoginAccount,
  ): AsyncGenerator<Sent> {
    const { csrf, given } = this.known;
    const { steps, headers } = this.withCsrf(before);
    const [token] = Object.values(headers);
    const kinds = given?.form === undefined ? [false, true] : [given.form];
    for (const isForm of csrf?.field ? kinds.toReversed() : kinds) {
      const sent = await completed(this.send, bodies, (draft) => {
        const own = personalised(draft, account);
        const body = isForm && csrf?.field ? withValue(own, [csrf.field], token) : own;
        return this.followed(steps, { ...step, headers, body, ...(isForm && { isForm }) });
      });
      this.isThrottled ||= isThrottled(sent.answer);
      if (succeeded(sent)) yield sent;
      else this.problem ??= `${labelOf(step)} answers ${refusalText(sent.answer)}`;
      if (this.isThrottled) return;
    }
  }

  private async signedUp(account: LoginAccount): Promise<Session | undefined> {
    for (const form of this.known.signups) {
      for await (const { script } of this.submitted([], form, account)) {
        if (!this.known.given && !hasPassword(script.at(-1)?.body)) continue;
        const session =
          (this.known.given?.path ? undefined : await this.opened(script, account, false)) ??
          (await this.loggedIn(script, account, false)) ??
          (await this.confirmed(script, account));
        if (session) return session;
      }
    }
    return undefined;
  }

  private async loggedIn(
    before: Script,
    account: LoginAccount,
    isSeeded: boolean,
  ): Promise<Session | undefined> {
    for (const form of this.known.logins) {
      for await (const { script } of this.submitted(before, form, account)) {
        const session = await this.opened(script, account, isSeeded);
        if (session) return session;
        this.problem ??= `${labelOf(form.step)} succeeds, but neither its cookies nor a token in its reply opens a route`;
      }
    }
    return undefined;
  }

  private async confirmed(signUp: Script, account: LoginAccount): Promise<Session | undefined> {
    const { email } = account;
    if (!this.known.hasMailbox || !email) return undefined;
    const { script, answer } = await sendOne(this.send, this.followed(signUp, mailStep(email, '()')));
    for (const [mail, use] of confirmations(
      answer.text,
      email,
      this.known.routes,
      (script.at(-1) as Step).id,
    )) {
      const { steps, headers } =
        use.method === 'GET'
          ? { steps: this.followed(signUp, mail), headers: {} }
          : this.withCsrf(this.followed(signUp, mail));
      const sent = await sendOne(this.send, this.followed(steps, { ...use, headers }));
      if (!succeeded(sent)) continue;
      const session =
        (await this.opened(sent.script, account, false)) ??
        (await this.loggedIn(sent.script, account, false));
      if (session) return session;
    }
    return undefined;
  }

  /** A session, if these steps open a route that is closed to strangers. */
  private async opened(
    script: Script,
    account: LoginAccount,
    isSeeded: boolean,
  ): Promise<Session | undefined> {
    const { locks, given } = this.known;
    // A login may replace the CSRF token.
    const base = this.withCsrf(script);
    const answers = await this.send(base.steps);
    const replies = new Map(base.steps.map(({ id }, at) => [id, answers[at]?.json]));
    const id = script.at(-1)?.id ?? 0;
    const carriers = carriersOf(id, replies.get(id), account, given);
    // With no route known to be closed, the host file is taken at its word.
    const carrier = locks.length
      ? await openingCarrier(this.send, base, carriers, locks)
      : (carriers[1] ?? carriers[0]);
    if (!carrier && !script.length) this.problem ??= 'the headers of `login` open no route';
    return (
      carrier && { account, steps: base.steps, headers: { ...base.headers, ...carrier }, replies, isSeeded }
    );
  }
}
