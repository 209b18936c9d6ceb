// How the walk finds an app's routes, records its suite, and learns what each route takes.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { funnelOf, stageText } from '../../src/contract/funnel.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { namedRequests } from '../../src/lab/source/traffic/named.ts';
import { scriptsOf } from '../../src/lab/source/traffic/recorded.ts';
import { amended } from '../../src/lab/source/traffic/refusals.ts';
import { labelOf } from '../../src/lab/source/traffic/routes.ts';
import { Flow, Fresh, routeOf } from '../../src/lab/source/traffic/script.ts';
import { differences } from '../../src/lab/source/traffic/views.ts';
import { tempDir } from '../support/cli.ts';
import { explored, listening, MODULES, recorded } from '../support/exploring.ts';
import { writeFiles } from '../support/fixtures.ts';
import { sh } from '../support/hosts.ts';

const NOTES = { 'POST /api/v1/notes': 'reached', 'GET /api/v1/notes/:id': 'reached' };
const STORE = `const notes = [];
const add = (title) => notes[notes.push({ id: 'note-number-' + notes.length, title }) - 1];
const find = (id) => notes.find((note) => note.id === id);
`;

const FASTIFY = `${STORE}
const app = require('fastify')();
const body = { type: 'object', required: ['title', 'kind'], properties: { title: { type: 'string' }, kind: { enum: ['memo'] } } };
app.register(async (notes) => {
  notes.post('/', { schema: { body } }, (request, reply) => reply.header('set-cookie', 'seen=1').send(add(request.body.title)));
  notes.get('/:id', (request, reply) => find(request.params.id) ?? reply.code(404).send({}));
}, { prefix: '/api/v1/notes' });
`;
const HONO = `${STORE}
const { Hono } = require('hono');
const router = new Hono()
  .post('/', async (c) => {
    const { title } = await c.req.json();
    c.header('set-cookie', 'seen=1');
    return title ? c.json(add(title)) : c.json({}, 400);
  })
  .get('/:id{[a-z0-9-]+}', (c) => (find(c.req.param('id')) ? c.json(find(c.req.param('id'))) : c.notFound()));
const app = new Hono().basePath('/api').route('/v1/notes', router);
`;

describe('routes as the running framework knows them', () => {
  test.each(['express4', 'express'])(
    '%s, with mounted routers, a mounted app and imported handlers',
    async (name) => {
      const { routes } = await explored({
        'src/handlers.js': `${STORE}
exports.create = (req, res) => res.json(add(req.body.note.title.trim()));
exports.read = (req, res) => (find(req.params.id) ? res.json(find(req.params.id)) : res.sendStatus(404));`,
        'src/server.js': `const express = require('${name}');
const { create, read } = require('./handlers.js');
const notes = express.Router();
notes.route('/').post(create);
notes.get('/:id', read);
const versions = express.Router();
for (const [path, router] of [['/v1/notes', notes]]) versions.use(path, router);
${listening("express().use(express.json()).use('/api', express().use(versions))")}`,
      });
      expect(routes).toEqual(NOTES);
    },
  );

  test.each([
    ['Fastify, with its schemas', `${FASTIFY}app.ready(() => { ${listening('app.server')} });`],
    ['Hono', HONO + listening("require('@hono/node-server').createAdaptorServer(app)")],
    [
      'Koa',
      `${STORE}
const [Koa, Router, { json }] = ['koa', '@koa/router', 'node:stream/consumers'].map((name) => require(name));
const router = new Router()
  .post('/', (ctx) => (ctx.body = add(ctx.request.body.title.trim())))
  .get('/:id', (ctx) => void (find(ctx.params.id) && (ctx.body = find(ctx.params.id))));
const api = new Router({ prefix: '/api' }).use('/v1/notes', router.routes());
const app = new Koa().use(async (ctx, next) => ((ctx.request.body = await json(ctx.req).catch(() => ({}))), next()));
${listening('app.use(api.routes())')}`,
    ],
  ])('%s', async (_, server) => {
    expect((await explored({ 'src/server.js': server })).routes).toEqual(NOTES);
  });

  test('Nest, with a global prefix', { tags: 'long' }, async () => {
    const nest = writeFiles(tempDir(), { 'package.json': '{}' });
    const packages = ['common', 'core', 'platform-express'].map((name) => `@nestjs/${name}@11.1.6`);
    await sh(nest, `npm install --prefer-offline ${packages.join(' ')}`);
    const { routes } = await explored({
      'src/server.js': `${STORE}
const load = require('node:module').createRequire(${JSON.stringify(`${nest}/`)});
const { BadRequestException, Body, Controller, Get, Module, NotFoundException, Param, Post } = load('@nestjs/common');
class Notes {
  create({ title }) {
    if (!title) throw new BadRequestException(['title should not be empty']);
    return add(title);
  }
  read(id) {
    if (!find(id)) throw new NotFoundException();
    return find(id);
  }
}
for (const [name, route, input] of [['create', Post(), Body()], ['read', Get(':id'), Param('id')]]) {
  input(Notes.prototype, name, 0);
  route(Notes.prototype, name, Object.getOwnPropertyDescriptor(Notes.prototype, name));
}
Controller('notes')(Notes);
class App {}
Module({ controllers: [Notes] })(App);
load('@nestjs/core').NestFactory.create(App, { logger: false }).then(async (app) => {
  await app.setGlobalPrefix('api/v1').init();
  ${listening('app.getHttpServer()')}
});`,
    });
    expect(routes).toEqual(NOTES);
  });

  test('a served OpenAPI document, where no framework lists any', async () => {
    const document = {
      openapi: '3.0.0',
      servers: [{ url: '/api/v1' }],
      paths: {
        '/notes': {
          post: { requestBody: { content: { 'application/json': { schema: { $ref: '#/Note' } } } } },
        },
        '/notes/{id}': { get: {} },
      },
      Note: { required: ['kind'], properties: { kind: { enum: ['memo'] } } },
    };
    const { routes } = await explored({
      'src/server.js': `${STORE}
const server = require('node:http').createServer(async (request, response) => {
  const body = await require('node:stream/consumers').json(request).catch(() => ({}));
  const reply = request.url === '/openapi.json' ? ${JSON.stringify(document)} : body.kind === 'memo' ? add('') : find(request.url.slice(14));
  response.writeHead(reply ? 200 : 404).end(JSON.stringify(reply));
});
${listening('server')}`,
    });
    expect(routes).toEqual(NOTES);
  });

  test('file routes', () => {
    const tree = treeOf({
      'app/(shop)/api/carts/[id]/route.ts': 'export async function PATCH() {}',
      'pages/api/orders/index.ts': "export default (req) => req.method === 'POST' && req.body.total;",
      'server/api/users/[id].delete.ts': 'export default defineEventHandler(() => 1);',
      'src/pages/feed.json.ts': 'export const GET = () => 1;',
    });
    expect(namedRequests(tree, () => true).map(({ step }) => labelOf(step))).toEqual([
      'PATCH /api/carts/[id]',
      'POST /api/orders',
      'DELETE /api/users/[id]',
      'GET /feed.json',
    ]);
  });
});

describe('a suite that opens no socket is recorded', () => {
  const BODY = "{ title: 'Milk', kind: 'memo' }";
  const suite = (head: string) => `${head}
test('fastify', async () => {
  ${FASTIFY}
  const made = await app.inject({ method: 'POST', url: '/api/v1/notes', payload: ${BODY} });
  await app.inject({ url: '/api/v1/notes/' + made.json().id });
});
test('hono', async () => {
  ${HONO}
  const made = await require('hono/testing').testClient(app).api.v1.notes.$post({ json: ${BODY} });
  await app.request('/api/v1/notes/' + (await made.json()).id + '?by=hono');
});
`;
  function expectRecorded(served) {
    expect(served.map(({ method, reply }) => [method, reply.status, reply.headers['set-cookie']])).toEqual(
      [0, 1].flatMap(() => [
        ['POST', 200, ['seen=1']],
        ['GET', 200, []],
      ]),
    );
    for (const pair of [served.slice(0, 2), served.slice(2)]) {
      const [post, get] = scriptsOf(pair).at(-1).script;
      expect([post.body, get.path.at(-1)]).toEqual([{ title: 'Milk', kind: 'memo' }, new Flow(1, ['id'])]);
    }
  }

  test('under node:test', async () => {
    expectRecorded(await recorded({ 'a.js': suite("const { test } = require('node:test');") }, ['a.js']));
  });

  test.each(['forks', 'threads'])("in Vitest's %s", async (pool) => {
    const args = [join(MODULES, 'vitest/vitest.mjs'), 'run', '--globals', `--pool=${pool}`];
    expectRecorded(await recorded({ 'a.test.js': suite('') }, args));
  });

  test("in Jest's sandbox", { tags: 'long' }, async () => {
    const tools = writeFiles(tempDir(), { 'package.json': '{}' });
    await sh(tools, 'npm install --prefer-offline jest@29.7.0 cookie@1.1.1');
    // Jest cannot require the ES module that Fastify's own `cookie` is.
    const jest = { transform: {}, moduleNameMapper: { '^cookie$': join(tools, 'node_modules/cookie') } };
    const files = { 'a.test.js': suite(''), 'package.json': JSON.stringify({ jest }) };
    expectRecorded(await recorded(files, [join(tools, 'node_modules/jest/bin/jest.js')]));
  });
});

describe('a body is learnt from refusals', () => {
  test.each([
    ['Joi', {}, { message: '"email" is required, "age" is required' }, { email: 'ada@example.com', age: 1 }],
    ['a choice', { role: 'x' }, { message: '"role" must be one of [user, admin]' }, { role: 'user' }],
    ['a field too many', { a: 1, b: 2 }, { message: '"b" is not allowed' }, { a: 1 }],
    [
      'Ajv',
      { task: {} },
      { message: "body/task must have required property 'name'" },
      { task: { name: 'sample' } },
    ],
    ['a type', { size: 'x' }, { message: 'body/size must be integer' }, { size: 1 }],
    [
      'zod',
      {},
      { error: { issues: [{ path: ['to', 'ok'], expected: 'boolean', message: 'Required' }] } },
      { to: { ok: true } },
    ],
    [
      'class-validator',
      {},
      { message: ['to must be an email', 'to must be a string'] },
      { to: 'ada@example.com' },
    ],
    [
      'a length',
      { pin: 'a' },
      { errors: [{ path: 'pin', msg: 'at least 8 characters' }] },
      { pin: 'samplexx' },
    ],
    ['errors by field', { user: {} }, { errors: { name: ["can't be blank"] } }, { user: { name: 'sample' } }],
    ['prose', { note: {} }, { errors: { body: ['A title is required'] } }, { note: { title: 'sample' } }],
    [
      'a crash',
      {},
      { error: "Cannot destructure property 'bio' of 'req.body.user' as it is undefined." },
      { user: { bio: 'sample' } },
    ],
    [
      'a conflict',
      { user: { email: 'a@b.c', bio: 'x' } },
      { error: 'Email already taken' },
      { user: { email: new Fresh('a@b.c'), bio: 'x' } },
    ],
    ['nothing to learn', { a: 1 }, { error: 'Bad request' }, undefined],
  ])('%s', (_, body, json, wanted) => {
    expect(amended(body, { status: 400, json, text: JSON.stringify(json), headers: {} })).toEqual(wanted);
  });

  test('data is made in order, and unique values are renewed at any depth', async () => {
    const { routes, plain, run } = await explored({
      'src/server.js': `const express = require('express');
const [teams, members] = [[], []];
const hidden = (handler) => (req, res) => handler(req['bo' + 'dy'] ?? {}, req.params, res);
const app = express().use(express.json());
app.post('/teams', hidden(({ team }, _, res) => {
  const missing = ['name', 'code'].find((key) => !team?.[key]);
  if (missing) return res.status(400).json({ message: '"team.' + missing + '" is required' });
  if (teams.some(({ name, code }) => name === team.name || code === team.code)) return res.sendStatus(422);
  res.json({ team: teams[teams.push({ ...team, slug: 'team-' + team.name }) - 1] });
}));
app.post('/teams/:slug/members', hidden((_, { slug }, res) =>
  teams.some((team) => team.slug === slug) ? res.json({ member: { id: 500 + members.push(slug) } }) : res.sendStatus(404)));
app.delete('/teams/:slug/members/:memberId', hidden((_, { slug, memberId }, res) => res.sendStatus(members[memberId - 501] === slug ? 204 : 404)));
${listening('app')}`,
    });
    expect(Object.values(routes)).toEqual(['reached', 'reached', 'reached']);
    const { script } = plain.find((lead) => lead.script.at(-1).method === 'DELETE' && lead.status === 204);
    expect(script.map(routeOf)).toEqual([
      'POST /teams',
      'POST /teams/:id/members',
      'DELETE /teams/:id/members/:id',
    ]);
    expect((await run([script, script])).map((answers) => answers.at(-1).status)).toEqual([204, 204]);
  });
});

describe('the funnel', () => {
  test('says which routes were not reached, what did not replay, and what would help', async () => {
    const empty = { headers: {}, body: '', bytes: 0 };
    const { routes, traffic, leads } = await explored(
      {
        '.env.example': 'API_RATE_LIMIT_MAX=0\nAPI_RATE_LIMIT_WINDOW_MS=1000\n',
        'src/server.js': `const app = require('express')();
for (const [path, status] of [['/open', 200], ['/busy', 429], ['/mine', 401], ['/notes/:id', 404]])
  app.get(path, (_, res) => res.status(status).json({ error: 'No' }));
${listening('app')}`,
      },
      {},
      [{ method: 'GET', url: '/notes/77', request: empty, reply: { ...empty, status: 200 } }],
    );
    expect(routes).toEqual({
      'GET /open': 'reached',
      'GET /busy': 'rate_limit',
      'GET /mine': 'login',
      'GET /notes/:id': 'not_found',
    });
    expect(traffic).toMatchObject({
      recorded: 1,
      replayed: 0,
      unreplayed: [{ route: 'GET /notes/:id', count: 1, status: 404, why: 'not_found' }],
      advice: [
        expect.stringContaining("Raise API_RATE_LIMIT_MAX in the host file's `start`"),
        expect.stringMatching(/^GET \/mine: the walk could not log in.*`login`/),
        expect.stringMatching(/^GET \/notes\/:id: .*`seed`/),
      ],
    });
    expect(leads.map(({ status }) => status)).not.toContain(429);
  });

  test('a reply from a rate limit is no witness', () => {
    const answer = (status, headers = {}) => ({ status, text: '', headers });
    expect([...differences(answer(200), answer(429))]).toEqual([]);
    expect([...differences(answer(429), answer(200))]).toEqual([]);
    expect([...differences(answer(200), answer(503, { 'retry-after': '1' }))]).toEqual([]);
    expect([...differences(answer(200), answer(503))]).toEqual([{ kind: 'status' }]);
  });

  test('shows no zero for a stage that did not finish', () => {
    const texts = (...candidates) =>
      ['survived', 'witnessed'].map((stage) => stageText(funnelOf(candidates), stage));
    expect(texts({ stage: 'built' })).toEqual(['survived: not finished', 'witnessed: not finished']);
    expect(texts({ stage: 'built', dropped: 'caught' })).toEqual(['0 survived', '0 witnessed']);
    expect(
      texts({ stage: 'built', dropped: 'unreached' }, { stage: 'survived', dropped: 'no_witness' }),
    ).toEqual(['1 survived so far', '0 witnessed']);
  });
});
