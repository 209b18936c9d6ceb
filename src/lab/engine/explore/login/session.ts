import {
  Flow,
  Fresh,
  mapLeaves,
  nameAt,
  type Json,
  type Leaf,
  type Script,
  type Step,
  type Value,
} from '../../../source/index.ts';

/** `email`, `username`, `password`, and whatever else the host file gives a user. */
export type LoginAccount = Record<string, string | Fresh>;

/** How a script logs in as one user. Every script logs in by itself, and so does every check. */
export interface Session {
  account: LoginAccount;
  /** The steps that log in. No other user's steps have their ids, so two sessions can share a script. */
  steps: Script;
  /** The headers to send with each later request. */
  headers: Record<string, Leaf>;
  /** The replies to `steps`, as one run gave them. */
  replies: Map<number, Json | undefined>;
  /** The account existed before the exploration, and all scripts share it. */
  isSeeded: boolean;
}

export const STEP_IDS_PER_USER = 100;

export const LOGIN_PATH =
  /(log-?_?in|sign-?_?in|sessions?|auth(enticate|entication)?|tokens?)(\/(email|local))?\/?$/i;
export const SIGNUP_PATH =
  /(regist(er|ration)s?|sign-?_?up|users?|accounts?)(\/(email|local|new|create))?\/?$/i;

export const pathOf = ({ path }: Step): string =>
  `/${path.filter((each) => typeof each === 'string').join('/')}`;

export const asUser = (step: Step, { steps, headers }: Pick<Session, 'steps' | 'headers'>): Step => ({
  ...step,
  headers: { ...headers, ...step.headers },
  after: [...(step.after ?? []), ...steps.slice(-1).map(({ id }) => id)],
});

/** Puts the account's values in the body's fields that ask for them, by the field's name or as `{name}`. */
export const personalised = (body: Value, account: LoginAccount): Value =>
  mapLeaves(body, (leaf, path) => {
    if (leaf instanceof Flow) return leaf;
    if (typeof leaf === 'string' && /\{\w+\}/.test(leaf)) return fillTemplate(leaf, account);
    const name = nameAt(path);
    if (/^e-?mail(_?address)?$/i.test(name)) return account.email ?? account.username ?? leaf;
    if (/^(identifier|login|user_?name_?or_?email)$/i.test(name))
      return account.email ?? account.username ?? leaf;
    if (/^(user(_?name)?|handle)$/i.test(name)) return account.username ?? account.email ?? leaf;
    return /passw|^pwd$/i.test(name) ? (account.password ?? leaf) : leaf;
  });

export function fillTemplate(template: string, account: LoginAccount): string | Fresh {
  const whole = account[/^\{(\w+)\}$/.exec(template)?.[1] ?? ''];
  return (
    whole ??
    template.replace(/\{(\w+)\}/g, (written, name: string) => {
      const value = account[name] ?? written;
      return value instanceof Fresh ? value.text : value;
    })
  );
}
