// How the walk signs up and logs in, and whole cases behind a login.
import { expect, test } from 'vitest';
import { routeOf } from '../../src/lab/source/traffic/script.ts';
import { explored, listening } from '../support/exploring.ts';
import { walked } from '../support/walking.ts';

/** Notes that only their owner may read. `auth` adds its routes, and defines `userOf`. */
const notesApp = (auth: string, more: Record<string, string> = {}) => ({
  'src/server.js': `const express = require('express');
const { randomUUID } = require('node:crypto');
const app = express().use(express.json(), express.urlencoded());
const [users, notes, sessions] = [[], [], new Map()];
const open = (user, key = randomUUID()) => (sessions.set(key, user), key);
const cookie = (req, name) => new RegExp(name + '=([^;]*)').exec(req.headers.cookie)?.[1];
app.get('/health', (req, res) => res.json({}));
${auth}
app.use('/notes', (req, res, next) => ((req.user = userOf(req)) ? next() : res.sendStatus(401)));
app.get('/notes', (req, res) => res.json(notes.filter(({ owner }) => owner === req.user).map(({ id, text }) => ({ id, text }))));
app.post('/notes', (req, res) => {
  if (typeof req.body?.text !== 'string') return res.status(400).json({ error: 'text is required' });
  const text = ${more['src/text.js'] ? "require('./text.js').tidy(req.body.text)" : 'req.body.text'};
  res.json({ id: notes.push({ id: notes.length + 1, text, owner: req.user }), text });
});
app.get('/notes/:id', (req, res) => {
  const note = notes[req.params.id - 1];
  note?.owner === req.user ? res.json({ text: note.text }) : res.sendStatus(note ? 403 : 404);
});
${listening('app')}`,
  ...more,
});

const TOKEN = `app.post('/users', (req, res) => {
  const { email, password } = req.body.user;
  if (!email || !password || users.some((user) => user.email === email)) return res.sendStatus(422);
  res.json({ user: { token: open(users[users.push({ email }) - 1]) } });
});
const userOf = (req) => sessions.get(/^Token (.*)/.exec(req.headers.authorization)?.[1]);`;

const SEEDED = `users.push(...require('../seed.js'));
app.post('/session', (req, res) => {
  const user = users.find(({ email, password }) => email === req.body.email && password === req.body.password);
  user ? res.cookie('sid', open(user), { secure: true }).json({}) : res.sendStatus(401);
});
app.put('/account', (req, res) => (userOf(req) ? res.json({ was: !!(userOf(req).password = req.body.password) }) : res.sendStatus(401)));
const userOf = (req) => sessions.get(cookie(req, 'sid'));`;
const SEED =
  "module.exports = ['ann@example.com', 'admin@example.com'].map((email) => ({ email, password: 'Seeded-1' }));";

/** Forms with a hidden CSRF token, which a login replaces. `confirm` runs at each sign-up. */
const forms = (confirm = 'user.isConfirmed = true;') => `app.get('/login', (req, res) => {
  const secret = cookie(req, 'secret') ?? randomUUID();
  res.cookie('secret', secret, { httpOnly: true }).send('<form><input value="t' + secret + '" type="hidden" name="_csrf"></form>');
});
app.use((req, res, next) =>
  req.method === 'GET' || (req.body?._csrf ?? req.headers['x-csrf-token']) === 't' + cookie(req, 'secret') ? next() : res.status(403).send('Bad CSRF token'));
app.post('/register', (req, res) => {
  const { email, password } = req.body;
  if (!req.is('urlencoded') || !email || !password) return res.sendStatus(400);
  const user = users[users.push({ email, password, key: randomUUID() }) - 1];
  ${confirm}
  res.redirect('/login');
});
app.post('/login', (req, res) => {
  const user = users.find(({ email, password, isConfirmed }) => isConfirmed && email === req.body.email && password === req.body.password);
  if (user) res.cookie('sid', open(user)).cookie('secret', randomUUID(), { httpOnly: true });
  res.redirect(user ? '/notes' : '/login');
});
const userOf = (req) => sessions.get(cookie(req, 'sid'));`;

const CSRF_COOKIE = `app.use((req, res, next) => {
  if (!cookie(req, 'XSRF-TOKEN')) res.cookie('XSRF-TOKEN', 'a=' + randomUUID());
  const isSound = req.method === 'GET' || req.headers['x-xsrf-token'] === decodeURIComponent(cookie(req, 'XSRF-TOKEN'));
  isSound ? next() : res.status(403).send('Bad XSRF token');
});
app.post('/signup', (req, res) => res.cookie('sid', open({ name: req.body.username, password: req.body.password })).json({}));
const userOf = (req) => sessions.get(cookie(req, 'sid'));`;

const ODD = `app.post('/door', (req, res) => (req.body.who && req.body.pin === '4711' ? res.json({ data: { pass: open(req.body.who) } }) : res.sendStatus(401)));
const userOf = (req) => sessions.get(/^Pass (.*)/.exec(req.headers['x-door'])?.[1]);`;
const ODD_LOGIN = {
  path: '/door',
  body: { who: '{name}', pin: '{pin}' },
  users: ['ann', 'bob'].map((name) => ({ name, pin: '4711' })),
  token: 'data.pass',
  headers: { 'X-Door': 'Pass {token}' },
};
const KEYS = "const userOf = (req) => ({ k1: 'ann', k2: 'bob' })[req.headers['x-api-key']];";

test.each([
  ['a token from signing up', notesApp(TOKEN), {}, '2 new users by POST /users'],
  [
    'seeded accounts and a cookie',
    notesApp(SEEDED, { 'seed.js': SEED }),
    {},
    '2 existing users by POST /session',
  ],
  ['forms with a CSRF token', notesApp(forms()), {}, '2 new users by POST /register, then POST /login'],
  ['a CSRF token in a cookie', notesApp(CSRF_COOKIE), {}, '2 new users by POST /signup'],
  ["the host file's login", notesApp(ODD), { login: ODD_LOGIN }, '2 existing users by POST /door'],
  [
    "the host file's keys",
    notesApp(KEYS),
    { login: { headers: { 'x-api-key': '{key}' }, users: [{ key: 'k1' }, { key: 'k2' }] } },
    '2 existing users',
  ],
])('it logs in as two users with %s', async (_, files, settings, login) => {
  const { traffic, routes, plain, run } = await explored(files, settings);
  expect(traffic.login).toBe(login);
  expect(routes).toMatchObject({
    'POST /notes': 'reached',
    'GET /notes': 'reached',
    'GET /notes/:id': 'reached',
  });

  // The owner reads the note and the other user is refused, on an app that has seen no request before.
  const reads = [200, 403].map((wanted) =>
    plain.find(
      ({ script, status }) =>
        status === wanted &&
        routeOf(script.at(-1)) === 'GET /notes/:id' &&
        script.some((step) => routeOf(step) === 'POST /notes'),
    ),
  );
  const answers = await run(reads.map(({ script }) => script));
  expect(answers.map((each) => each.at(-1).status)).toEqual([200, 403]);
});

test('a login that does not work is named, with what the app said', async () => {
  const login = { ...ODD_LOGIN, users: { name: 'ann', pin: '0000' } };
  const { traffic, routes } = await explored(notesApp(ODD), { login });
  expect([traffic.login, routes['GET /notes']]).toEqual([undefined, 'login']);
  expect(traffic.advice[0]).toContain('could not log in (POST /door answers 401: Unauthorized)');
});

test(
  "a case's checks sign up, follow the mailed link and log in by themselves",
  { tags: 'long' },
  async () => {
    const mail = `const lines = ['HELO app', 'MAIL FROM:<app@example.com>', 'RCPT TO:<' + email + '>', 'DATA',
    'To: ' + email + '\\r\\n\\r\\nOpen https://front.example/welcome?key=' + user.key + '\\r\\n.', 'QUIT'];
  const smtp = require('node:net').connect(new URL(process.env.SMTP_URL).port, '127.0.0.1');
  smtp.on('data', () => lines.length && smtp.write(lines.shift() + '\\r\\n')).on('error', () => {});`;
    const confirm = `app.post('/confirm', (req, res) => {
  const user = users.find(({ key }) => key === req.body?.key);
  user ? res.json({ ok: (user.isConfirmed = true) }) : res.sendStatus(400);
});`;
    const files = notesApp(forms(mail) + confirm, {
      'src/text.js': "exports.tidy = (text) => 'Note: ' + text.trim();\n",
    });
    const { json, textOf } = await walked(files, { services: ['smtp'] }, 'src/text.js');
    expect(json.traffic.login).toBe(
      '2 new users by POST /register, then POST /confirm, then POST /login, confirmed by mail',
    );
    expect(textOf('checks/api.spec.ts')).toMatch(/tokenInPage\([^]*form: [^]*tokenInMail\(/);
    expect(textOf('report.md')).toContain('Take the token or code from this mail');
  },
);
