// Finds the carrier of a login: the headers, or the cookies, by which the app recognises a user's requests.
import type { Login } from '../../../../contract/login.ts';
import {
  Flow,
  hasBody,
  isParameter,
  isWrite,
  leavesOf,
  nameAt,
  type Answer,
  type Json,
  type Leaf,
  type NamedRequest,
  type Path,
  type Step,
} from '../../../source/index.ts';
import type { Send } from '../replayer.ts';
import { asUser, fillTemplate, LOGIN_PATH, pathOf, type LoginAccount, type Session } from './session.ts';

const MAX_ROUTES_TRIED = 60;
const MAX_PROTECTED_REQUESTS = 3;
const TOKEN_HEADERS: [header: string, prefix: string][] = [
  ['authorization', 'Bearer '],
  ['authorization', 'Token '],
  ['authorization', 'JWT '],
  ['authorization', ''],
  ['cookie', 'token='],
  ['x-access-token', ''],
  ['x-auth-token', ''],
];

type Headers = Session['headers'];

/** A request that is refused without a login, and the status of that refusal. */
export interface ProtectedRequest {
  step: Step;
  status: number;
}

export const wantsLogin = ({ status, headers }: Answer): boolean =>
  status === 401 ||
  status === 403 ||
  (status >= 300 && status < 400 && /log-?in|sign-?in/i.test(String(headers.location)));

/** Finds a few requests that need a login, preferring reads. */
export async function findProtected(send: Send, routes: NamedRequest[]): Promise<ProtectedRequest[]> {
  const cost = (step: Step) => 2 * Number(isWrite(step)) + Number(step.path.some(isParameter));
  const steps = routes
    .map(({ step }) => step)
    .filter(
      (step) =>
        step.method !== 'DELETE' && !LOGIN_PATH.test(pathOf(step)) && !/out$|refresh/.test(pathOf(step)),
    )
    .sort((a, b) => cost(a) - cost(b));
  const protectedRequests: ProtectedRequest[] = [];
  for (const named of steps.slice(0, MAX_ROUTES_TRIED)) {
    const path = named.path.map((segment) => (isParameter(segment) ? '1' : segment));
    const step = { ...named, path, ...(hasBody(named) && { body: {} }) };
    const [answer] = await send([step]);
    if (!answer || !wantsLogin(answer) || /[cx]srf/i.test(answer.text)) continue;
    if (protectedRequests.push({ step, status: answer.status }) === MAX_PROTECTED_REQUESTS) break;
  }
  return protectedRequests;
}

function tokensIn(json: Json | undefined): Path[] {
  const isToken = ([path, leaf]: [Path, Leaf]) =>
    typeof leaf === 'string' &&
    leaf.length >= 8 &&
    /token|jwt|^access$|session|api_?key/i.test(nameAt(path)) &&
    !/refresh|[cx]srf|type|expir/i.test(path.join());
  return leavesOf(json)
    .filter(isToken)
    .map(([path]) => path)
    .slice(0, 2);
}

/**
 * Returns the sets of headers that may carry a login, given the reply to the step with this id. The empty set stands
 * for cookies alone.
 */
export function carriersOf(
  id: number,
  reply: Json | undefined,
  account: LoginAccount,
  given: Login = {},
): Headers[] {
  const tokens = given.token ? [given.token.split('.')] : tokensIn(reply);
  const { headers } = given;
  if (!headers)
    return [
      {},
      ...tokens.flatMap((path) =>
        TOKEN_HEADERS.map(([name, prefix]) => ({ [name]: new Flow(id, path, prefix) })),
      ),
    ];
  const valueOf = (text: string, path: Path) =>
    text.endsWith('{token}')
      ? new Flow(id, path, text.slice(0, -'{token}'.length))
      : fillTemplate(text, account);
  return (tokens.length ? tokens : [['token']]).map((path) =>
    Object.fromEntries(
      Object.entries(headers).map(([name, text]) => [name.toLowerCase(), valueOf(text, path)]),
    ),
  );
}

/**
 * Returns the first carrier with which a protected request gets another status than with no login or a made-up token.
 * A 403 in place of a 401 counts: the app knows the user, who lacks a right.
 */
export async function openingCarrier(
  send: Send,
  session: Pick<Session, 'steps' | 'headers'>,
  carriers: Headers[],
  protectedRequests: ProtectedRequest[],
): Promise<Headers | undefined> {
  const forged = (carrier: Headers) =>
    Object.fromEntries(
      Object.entries(carrier).map(([name, leaf]) => [
        name,
        `${leaf instanceof Flow ? leaf.prefix : ''}not-a-token`,
      ]),
    );
  const trials = carriers.flatMap((carrier) =>
    protectedRequests.map((protectedRequest) => ({ carrier, protectedRequest })),
  );
  const steps = trials
    .flatMap(({ carrier, protectedRequest }) =>
      [carrier, forged(carrier)].map((headers) => ({ ...protectedRequest.step, headers })),
    )
    .map((step, index) => asUser({ ...step, id: -1 - index, isSkippable: true }, session));
  const answers = (await send([...session.steps, ...steps])).slice(session.steps.length);
  return trials.find(({ carrier, protectedRequest }, at) => {
    const [{ status = 0 } = {}, control] = [answers[2 * at], answers[2 * at + 1]];
    const isOpen = status > 0 && status < 500 && ![401, 429, protectedRequest.status].includes(status);
    return isOpen && (!Object.keys(carrier).length || status !== control?.status);
  })?.carrier;
}
