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
import { bodiesFor, sendOne, sendUntilAccepted, succeeded, type Sent } from '../bodies.ts';
import type { Send } from '../replayer.ts';
import { NEW_ACCOUNTS, seededAccounts } from './accounts.ts';
import { carriersOf, findProtected, openingCarrier, type ProtectedRequest } from './carriers.ts';
import { confirmations, mailStep } from './confirm.ts';
import { findCsrf, type Csrf } from './csrf.ts';
import {
  LOGIN_PATH,
  pathOf,
  personalised,
  SIGNUP_PATH,
  STEP_IDS_PER_USER,
  type LoginAccount,
  type Session,
} from './session.ts';

const MAX_SEEDED_USERS = 3;
const MAX_FORMS = 3;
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
  /** Why there is no session, if the app seems to need a login. */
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
    const context: NamedRequest[] = path
      ? [fitting[0] ?? { step: stepOf(method, path), from: 'docs' }]
      : fitting;
    return context.slice(0, MAX_FORMS).map((route) => {
      const found = bodiesFor(route, routes, recordings);
      const bodies = own?.body ? [own.body] : [...found.filter(hasPassword), ...usual, {}];
      return { step: route.step, bodies };
    });
  };
  const logins = formsFor(LOGIN_PATH, USUAL_LOGINS, given);
  const signups = given?.users && !given.signup ? [] : formsFor(SIGNUP_PATH, [USUAL_SIGNUP], given?.signup);
  if (!given && !logins.length && !signups.length) return { sessions: [] };
  const protectedRequests = await findProtected(send, routes);
  if (!given && !protectedRequests.length) return { sessions: [] };

  const csrf = await findCsrf(
    send,
    routes,
    textIn(host.tree, (path) => host.scope.isSource(path)),
  );
  const search = new LoginSearch(send, {
    routes,
    logins,
    signups,
    protectedRequests,
    csrf,
    given,
    hasMailbox: !!host.file.services?.includes('smtp'),
  });
  return search.run(
    given?.users && !given.signup ? given.users : given ? [] : seededAccounts(host, recordings),
  );
}

interface LoginContext {
  routes: NamedRequest[];
  logins: Form[];
  signups: Form[];
  protectedRequests: ProtectedRequest[];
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
    private readonly context: LoginContext,
  ) {}

  async run(seeded: LoginAccount[]): Promise<Logins> {
    const { given } = this.context;
    if (
      given?.headers &&
      !given.path &&
      !given.signup &&
      !JSON.stringify(given.headers).includes('{token}')
    ) {
      for (const account of given.users ?? [{}]) this.add(await this.openSession([], account, true));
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
      if (!this.add(await this.signUp(account))) break;

    const maxSessions = this.sessions.length + (given ? Infinity : MAX_SEEDED_USERS);
    const rank = (account: LoginAccount) =>
      Number(!given && !/admin/i.test(JSON.stringify([account.email, account.username])));
    for (const account of seeded.toSorted((a, b) => rank(a) - rank(b))) {
      const isKnown = this.sessions.some(({ account: { email, username } }) =>
        email ? email === account.email : username === account.username,
      );
      if (this.sessions.length >= maxSessions || this.isThrottled) break;
      if (given || !isKnown) this.add(await this.logIn([], account, true));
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

  /** Appends steps as part of the next user's login. Each depends on the step before it. */
  private appendSteps(before: Script, ...steps: Step[]): Script {
    const login = this.sessions.length + 1;
    return steps.reduce((script, step) => {
      const after = script.slice(-1).map(({ id }) => id);
      return [...script, { ...step, id: login * STEP_IDS_PER_USER + script.length, login, after }];
    }, before);
  }

  /** Appends a step that fetches a CSRF token, if the app uses one. */
  private withCsrf(before: Script): Pick<Session, 'steps' | 'headers'> {
    const { csrf } = this.context;
    if (!csrf) return { steps: before, headers: {} };
    const steps = this.appendSteps(before, csrf.step);
    return { steps, headers: { [csrf.header]: new Flow((steps.at(-1) as Step).id, csrf.path) } };
  }

  /** Submits a form as JSON and as a web form, and yields each submission that succeeds. */
  private async *submit(before: Script, { step, bodies }: Form, account: LoginAccount): AsyncGenerator<Sent> {
    const { csrf, given } = this.context;
    const { steps, headers } = this.withCsrf(before);
    const [token] = Object.values(headers);
    const kinds = given?.form === undefined ? [false, true] : [given.form];
    for (const isForm of csrf?.field ? kinds.toReversed() : kinds) {
      const sent = await sendUntilAccepted(this.send, bodies, (draft) => {
        const own = personalised(draft, account);
        const body = isForm && csrf?.field ? withValue(own, [csrf.field], token) : own;
        return this.appendSteps(steps, { ...step, headers, body, ...(isForm && { isForm }) });
      });
      this.isThrottled ||= isThrottled(sent.answer);
      if (succeeded(sent)) yield sent;
      else this.problem ??= `${labelOf(step)} answers ${refusalText(sent.answer)}`;
      if (this.isThrottled) return;
    }
  }

  private async signUp(account: LoginAccount): Promise<Session | undefined> {
    for (const form of this.context.signups) {
      for await (const { script } of this.submit([], form, account)) {
        if (!this.context.given && !hasPassword(script.at(-1)?.body)) continue;
        const session =
          (this.context.given?.path ? undefined : await this.openSession(script, account, false)) ??
          (await this.logIn(script, account, false)) ??
          (await this.confirmByMail(script, account));
        if (session) return session;
      }
    }
    return undefined;
  }

  private async logIn(
    before: Script,
    account: LoginAccount,
    isSeeded: boolean,
  ): Promise<Session | undefined> {
    for (const form of this.context.logins) {
      for await (const { script } of this.submit(before, form, account)) {
        const session = await this.openSession(script, account, isSeeded);
        if (session) return session;
        this.problem ??= `${labelOf(form.step)} succeeds, but neither its cookies nor a token in its reply opens a route`;
      }
    }
    return undefined;
  }

  private async confirmByMail(signUpSteps: Script, account: LoginAccount): Promise<Session | undefined> {
    const { email } = account;
    if (!this.context.hasMailbox || !email) return undefined;
    const { script, answer } = await sendOne(this.send, this.appendSteps(signUpSteps, mailStep(email, '()')));
    for (const [mail, use] of confirmations(
      answer.text,
      email,
      this.context.routes,
      (script.at(-1) as Step).id,
    )) {
      const { steps, headers } =
        use.method === 'GET'
          ? { steps: this.appendSteps(signUpSteps, mail), headers: {} }
          : this.withCsrf(this.appendSteps(signUpSteps, mail));
      const sent = await sendOne(this.send, this.appendSteps(steps, { ...use, headers }));
      if (!succeeded(sent)) continue;
      const session =
        (await this.openSession(sent.script, account, false)) ??
        (await this.logIn(sent.script, account, false));
      if (session) return session;
    }
    return undefined;
  }

  /** Returns a session if these steps open a route that is closed without a login. */
  private async openSession(
    script: Script,
    account: LoginAccount,
    isSeeded: boolean,
  ): Promise<Session | undefined> {
    const { protectedRequests, given } = this.context;
    // A login may replace the CSRF token.
    const base = this.withCsrf(script);
    const answers = await this.send(base.steps);
    const replies = new Map(base.steps.map(({ id }, at) => [id, answers[at]?.json]));
    const id = script.at(-1)?.id ?? 0;
    const carriers = carriersOf(id, replies.get(id), account, given);
    // With no protected route to test on, the host file's `login` is trusted.
    const carrier = protectedRequests.length
      ? await openingCarrier(this.send, base, carriers, protectedRequests)
      : (carriers[1] ?? carriers[0]);
    if (!carrier && !script.length) this.problem ??= 'the headers of `login` open no route';
    return (
      carrier && { account, steps: base.steps, headers: { ...base.headers, ...carrier }, replies, isSeeded }
    );
  }
}
