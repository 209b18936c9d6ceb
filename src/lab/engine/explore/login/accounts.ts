// The accounts that an app's own seeds, docs and tests name. They are tried only on the lab's copy of it.
import {
  Fresh,
  isDoc,
  leavesOf,
  nameAt,
  textIn,
  type Host,
  type Recording,
  type Step,
} from '../../../source/index.ts';
import { LOGIN_PATH, pathOf, type LoginAccount } from './session.ts';

const MAX_ACCOUNTS = 24;
/** Meets the usual rules for passwords: length, both cases, a digit and a symbol. */
const PASSWORD = 'Sample-passw0rd';
const SEED_FILE = /(^|\/)[\w.-]*(seed|fixture|demo)[\w.-]*(\/|$)|(^|\/)\.env\.\w+$/i;
const EMAIL = /[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)+/gi;
const USERNAME = /\b(?:user_?name|login|admin_user)\b['"`*]*\s*(?:[:=]|===?)\s*['"`]?([\w.-]{3,30})['"`\n]/gi;
const PASSWORDS = [
  /passw\w*\b['"`*]*\s*(?:[:=]|===?| is)\s*['"`]([^'"`\s]{4,60})['"`]/gi,
  /\w*hash\w*\(\s*['"`]([^'"`\s]{4,60})['"`]/gi,
  /^\W*\w*passw\w*\W*?[:=] *([^'"`\s]{4,60}) *$/gim,
];

export const NEW_ACCOUNTS: LoginAccount[] = ['alice', 'robert'].map((name) => ({
  email: new Fresh(`${name}@example.com`),
  username: new Fresh(name),
  password: PASSWORD,
}));

const uniqueMatches = (text: string, pattern: RegExp) => [
  ...new Set([...text.matchAll(pattern)].map((match) => match.at(-1) ?? '')),
];

function accountsInText(text: string): LoginAccount[] {
  const names = [
    ...uniqueMatches(text, EMAIL).map((email): LoginAccount => ({ email })),
    ...uniqueMatches(text, USERNAME).map((username): LoginAccount => ({ username })),
  ];
  const passwords = PASSWORDS.flatMap((pattern) => uniqueMatches(text, pattern)).slice(0, 4);
  return passwords.flatMap((password) => names.slice(0, 6).map((name) => ({ ...name, password })));
}

function accountInRequest({ body }: Step): LoginAccount {
  const fields = leavesOf(body).flatMap(([path, leaf]) =>
    typeof leaf === 'string' && /^(email|username|password)$/.test(nameAt(path))
      ? [[nameAt(path), leaf]]
      : [],
  );
  return Object.fromEntries(fields) as LoginAccount;
}

/**
 * Returns the accounts to try, the likeliest first. An account that exists only in the app's tests is taken from
 * recorded logins.
 */
export function seededAccounts({ tree, scope, file }: Host, recordings: Recording[]): LoginAccount[] {
  const recorded = recordings
    .filter(({ script, statuses }) => script.length === 1 && (statuses[0] ?? 400) < 400)
    .flatMap(({ script }) => script.filter((step) => LOGIN_PATH.test(pathOf(step))).map(accountInRequest));
  const settings = Object.entries(file.env ?? {}).map(([name, value]) => `${name}=${value}\n`);
  const all = [
    ...accountsInText(textIn(tree, (path) => SEED_FILE.test(path) && !scope.isTest(path))),
    ...recorded,
    ...accountsInText(settings.filter((line) => /^\w*(admin|demo|default|initial)/i.test(line)).join('')),
    ...accountsInText(textIn(tree, isDoc)),
    ...accountsInText(textIn(tree, (path) => scope.isSource(path))),
  ].filter(({ email, username, password }) => (email ?? username) && password);
  return [...new Map(all.map((account) => [JSON.stringify(account), account])).values()].slice(
    0,
    MAX_ACCOUNTS,
  );
}
