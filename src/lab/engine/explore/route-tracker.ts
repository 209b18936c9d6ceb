// Tracks how far requests to each route got, and advises what the user could supply to get further.
import type { RouteReach, Traffic, Unreplayed } from '../../../contract/walk.ts';
import { plural, someOf } from '../../core/index.ts';
import {
  isThrottled,
  labelOf,
  refusalText,
  routeFor,
  routeOf,
  textIn,
  type Answer,
  type Host,
  type NamedRequest,
  type Recording,
  type Script,
  type Step,
} from '../../source/index.ts';
import { wantsLogin } from './login/carriers.ts';
import type { Logins } from './login/login.ts';
import type { Session } from './login/session.ts';
import type { Send } from './replayer.ts';

const LIMIT_SETTING = /\b[A-Z\d_]*(?:RATE_?LIMIT|THROTTL)[A-Z\d_]*\b/g;

type Obstacle = NonNullable<RouteReach['why']>;

function obstacleIn(answer: Answer): Exclude<Obstacle, 'not_sent'> | undefined {
  const { status } = answer;
  if (isThrottled(answer)) return 'rate_limit';
  if (wantsLogin(answer)) return status === 403 ? 'forbidden' : 'login';
  if (!status || status >= 500) return 'error';
  if (status === 404 || status === 405) return 'not_found';
  return status >= 400 ? 'input' : undefined;
}

/** The obstacles in order, from none, which is the furthest that a request can get, to the earliest. */
const PROGRESS = [undefined, 'input', 'error', 'forbidden', 'not_found', 'login', 'rate_limit'];

export class RouteTracker {
  private readonly best = new Map<NamedRequest, Answer>();
  private readonly unreplayed = new Map<string, Unreplayed>();
  private throttled = 0;

  constructor(
    private readonly host: Host,
    private readonly routes: NamedRequest[],
  ) {}

  /** Wraps `send` so that its replies are tracked. */
  watching(send: Send): Send {
    return async (script) => {
      const answers = await send(script);
      this.note(script, answers);
      return answers;
    };
  }

  note(script: Script, answers: Answer[]): void {
    for (const [index, answer] of answers.entries()) {
      const route = routeFor(this.routes, script[index] as Step);
      // A rate limit on paths that do not exist hinders nothing, so it is not counted.
      if (isThrottled(answer) && (route || !this.routes.length)) this.throttled++;
      if (!route || (script[index]?.isSkippable && !answer.status)) continue;
      const known = this.best.get(route);
      if (!known || PROGRESS.indexOf(obstacleIn(answer)) <= PROGRESS.indexOf(obstacleIn(known)))
        this.best.set(route, answer);
    }
  }

  /** Notes the first step of a recording that did not get its recorded status. */
  failedToReplay({ script, statuses }: Recording, answers: Answer[]): void {
    const firstMismatch = script.findIndex(
      (_, at) => statuses[at] !== undefined && answers[at]?.status !== statuses[at],
    );
    const index = firstMismatch < 0 ? script.length - 1 : firstMismatch;
    const [step, answer] = [script[index] as Step, answers[index]];
    const known = routeFor(this.routes, step);
    const entry: Omit<Unreplayed, 'count'> = {
      route: known ? labelOf(known.step) : routeOf(step),
      status: answer?.status ?? 0,
      why: answer ? (obstacleIn(answer) ?? 'state') : 'state',
    };
    const key = JSON.stringify(entry);
    this.unreplayed.set(key, { ...entry, count: (this.unreplayed.get(key)?.count ?? 0) + 1 });
  }

  report(logins: Logins): Pick<Traffic, 'declared' | 'unreplayed' | 'throttled' | 'login' | 'advice'> {
    const declared = this.routes.map((route): RouteReach => {
      const answer = this.best.get(route);
      const why = answer ? obstacleIn(answer) : 'not_sent';
      return {
        route: labelOf(route.step),
        status: answer?.status,
        ...(why && { why }),
        ...(why && answer && { reply: refusalText(answer) }),
      };
    });
    return {
      declared,
      unreplayed: [...this.unreplayed.values()].sort((a, b) => b.count - a.count),
      throttled: this.throttled,
      login: loginText(logins.sessions),
      advice: this.advice(declared, logins),
    };
  }

  private advice(declared: RouteReach[], { sessions, problem }: Logins): string[] {
    const routesWith = (...obstacles: Obstacle[]) =>
      declared.flatMap(({ route, why }) => (why && obstacles.includes(why) ? route : []));
    const adviceOn = (routes: string[], text: string) =>
      routes.length ? [`${someOf(routes)}: ${text}`] : [];
    const noLogin = `the walk could not log in${problem ? ` (${problem})` : ''}. Say how under \`login\` in the host file.`;
    const [closed, forbidden] = [routesWith('login'), routesWith('forbidden')];
    return [
      ...(this.throttled ? [this.limitAdvice()] : []),
      ...(sessions.length
        ? adviceOn(
            [...closed, ...forbidden],
            'closed to the users that the walk has. Seed one with more rights, and name it under `login.users` in the host file.',
          )
        : adviceOn([...closed, ...forbidden], noLogin)),
      ...(problem && this.host.file.login && !closed.length && !forbidden.length
        ? [`\`login\` does not work: ${problem}.`]
        : []),
      ...adviceOn(
        routesWith('input', 'error'),
        'no input that the walk made was accepted. Give a request that works with --traffic.',
      ),
      ...adviceOn(
        routesWith('not_found'),
        'the walk found nothing to ask for. Add data with `seed` in the host file, or give requests that make it with --traffic.',
      ),
      ...(this.routes.length
        ? []
        : [
            'No route is known from the running app, its source or its docs. Give an OpenAPI file or other requests with --traffic.',
          ]),
    ];
  }

  private limitAdvice(): string {
    const { tree, scope, file } = this.host;
    const text = textIn(tree, (path) => scope.isSource(path) || /(^|\/)\.env[\w.]*$/.test(path));
    const names = [...new Set([...Object.keys(file.env ?? {}), text].join(' ').match(LIMIT_SETTING))];
    const counts = names.filter((name) => !/WINDOW|_MS$|TTL|DURATION/.test(name));
    const remedy = names.length
      ? `Raise ${someOf(counts.length ? counts : names)} in the host file's \`start\`, as in \`${counts[0] ?? names[0]}=1000000 ${file.start}\`.`
      : "No variable for it was found. If the app has a mode without the limit, choose that in the host file's `start`.";
    return `A rate limit turned away ${plural(this.throttled, 'request')}, which count for nothing. ${remedy}`;
  }
}

function loginText(sessions: Session[]): string | undefined {
  const kinds = [false, true].flatMap((isSeeded) => {
    const own = sessions.filter((session) => session.isSeeded === isSeeded);
    const steps = own[0]?.steps.filter(({ method }) => method !== 'GET').map(labelOf) ?? [];
    const mail = own[0]?.steps.some(({ capture }) => capture?.from === 'mail') ? ', confirmed by mail' : '';
    const how = steps.length ? ` by ${steps.join(', then ')}${mail}` : '';
    return own.length ? `${plural(own.length, isSeeded ? 'existing user' : 'new user')}${how}` : [];
  });
  return kinds.length ? kinds.join(', and ') : undefined;
}
