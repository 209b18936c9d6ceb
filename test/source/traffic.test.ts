import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { withInputs } from '../../src/lab/engine/explore/declared-inputs.ts';
import { near } from '../../src/lab/source/traffic/edges.ts';
import { AppKnowledge } from '../../src/lab/source/traffic/knowledge.ts';
import { namedRequests } from '../../src/lab/source/traffic/named.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { scriptsOf } from '../../src/lab/source/traffic/recorded.ts';
import { partOf, sampleOf } from '../../src/lab/source/traffic/samples.ts';
import { Flow, keyOfScript, needsOf, routeOf, stepOf } from '../../src/lab/source/traffic/script.ts';
import { shrink } from '../../src/lab/source/traffic/shrink.ts';
import { varyAlongInput } from '../../src/lab/source/traffic/sweep.ts';
import { InputMutator } from '../../src/lab/source/traffic/vary.ts';
import { differences, look } from '../../src/lab/source/traffic/views.ts';
import { wordsIn } from '../../src/lab/source/traffic/words.ts';

const base64 = (json) => (json === undefined ? '' : Buffer.from(JSON.stringify(json)).toString('base64'));
function served(line, body, reply, { headers = {}, cookies = [], status = 200 } = {}) {
  const [method, url] = line.split(' ');
  return {
    at: 0,
    method,
    url,
    request: { headers, body: base64(body) },
    reply: { status, headers: { 'set-cookie': cookies }, body: base64(reply) },
  };
}
const answer = (json, status = 200) => ({ status, json, text: JSON.stringify(json), headers: {} });

const TRAFFIC = [
  served('POST /login', { user: 'ann' }, { token: 'abcdefgh123' }),
  served(
    'POST /projects',
    { name: 'Garden' },
    { id: 2 },
    { headers: { authorization: 'Bearer abcdefgh123' } },
  ),
  served('POST /tasks', { projectId: 2, title: 'Dig', due: '2026-01-05', tags: ['a'] }, { id: 7 }),
  served('POST /projects', { name: 'Other' }, { id: 3 }),
  served('GET /app.js'),
  served('GET /tasks?project=2&page=2', undefined, [{ id: 7, title: 'Dig' }]),
];

describe('recorded traffic', () => {
  test('an id flows to where it is meant, and not to a number that happens to equal it', () => {
    const { script } = scriptsOf(TRAFFIC).at(-1);
    expect(script.map(routeOf)).toEqual(['POST /login', 'POST /projects', 'POST /tasks', 'GET /tasks']);
    expect(script[1].headers.authorization).toEqual(new Flow(1, ['token'], 'Bearer '));
    expect(script[2].body.projectId).toEqual(new Flow(2, ['id']));
    expect(script[3].query).toEqual({ project: new Flow(2, ['id']), page: '2' });
  });

  test("an action's new row flows to its own routes, and an item goes by the id that added it", () => {
    const created = { status: 201 };
    const scripts = scriptsOf([
      served('POST /products', { name: 'Jug' }, { id: 13 }, created),
      served('POST /carts', {}, { id: 1 }, created),
      served('POST /carts/1/items', { productId: 13 }, { id: 1 }),
      served('PATCH /carts/1/items/13', { quantity: 2 }, { id: 1 }),
      served('POST /carts/1/checkout', {}, { id: 8 }, created),
      served('GET /products/8'),
      served('POST /orders/8/pay'),
    ]).map(({ script }) => script.at(-1).path);
    expect(scripts[3][3]).toEqual(new Flow(1, ['id']));
    expect(scripts.slice(-2)).toEqual([
      ['products', '8'],
      ['orders', new Flow(5, ['id']), 'pay'],
    ]);
  });

  test('a request that sends a cookie brings along the one that set it', () => {
    const { script } = scriptsOf([
      served('POST /session', { user: 'ann' }, {}, { cookies: ['sid=1; Path=/'] }),
      served('GET /me', undefined, {}, { headers: { cookie: 'theme=dark; sid=1' } }),
    ]).at(-1);
    expect(script.map(routeOf)).toEqual(['POST /session', 'GET /me']);
  });

  test('docs and source name requests that the suite never sent', () => {
    const tree = treeOf({
      'README.md': 'Try `GET /posts?_sort=-views` or:\n\n    DELETE /posts/:id\n',
      'src/app.js': "app.patch('/users/:id', edit); cache.get('key');",
      'src/app/(site)/api/[team]/route.ts': 'export async function POST() {}',
    });
    const named = namedRequests(tree, (path) => path.startsWith('src/')).map(({ step }) => step);
    expect(named.map(routeOf)).toEqual([
      'GET /posts',
      'DELETE /posts/:id',
      'PATCH /users/:id',
      'POST /api/[team]',
    ]);
    expect(named[0].query).toEqual({ _sort: '-views' });
  });
});

describe('inputs that a handler declares', () => {
  const inputsOf = (files) => namedRequests(treeOf(files), () => true)[0].inputs;
  const samples = (files) => [false, true].map((isFull) => sampleOf(inputsOf(files), partOf, isFull));

  test('zod, through imports, spreads and a helper', () => {
    const files = {
      'app/api/notes/route.ts': `import { filters, paged } from '@/schema';
        export async function GET(request) { const { query } = await parse(request, paged({ ...filters })); }`,
      'schema.ts': `import { z } from 'zod';
        const kind = z.enum(['memo', 'task']);
        export const filters = { kind, owner: z.email().optional() };
        export function paged(shape) { return z.object({ page: z.coerce.number().int().min(2), ...shape }).refine(Boolean); }`,
    };
    expect(samples(files)).toEqual([
      { page: 2, kind: 'memo' },
      { page: 2, kind: 'memo', owner: 'ada@example.com' },
    ]);
  });

  test('Joi, whose fields are optional unless they say otherwise', () => {
    const code = `const note = Joi.object({ title: Joi.string().required(), tags: Joi.array().items(Joi.string()) });
      router.post('/notes', validate(note), add);`;
    expect(samples({ 'a.js': code })).toEqual([{ title: 'sample' }, { title: 'sample', tags: ['sample'] }]);
  });

  test('no schema, but fields read from the body; and neither', () => {
    const code =
      "app.post('/notes', (req) => { const { title, done = false } = req.body; use(req.body.email) })";
    expect(Object.keys(samples({ 'a.js': code })[1])).toEqual(['title', 'done', 'email']);
    expect(inputsOf({ 'a.js': "const a = b, b = a; app.get('/notes', () => send({ a }))" })).toBeUndefined();
  });

  test("a field that names a thing gets a new one's id, and what is written falls within what is read", () => {
    const knowledge = new AppKnowledge();
    knowledge.learn([{ ...stepOf('POST', '/shops'), body: {} }], [answer({ data: { id: 7 } })]);
    const declared = (fields) => inputsOf({ 'a.js': `app.post('/x', check(z.object({ ${fields} })))` });
    const ways = (method, fields) => withInputs([stepOf(method, '/sales')], declared(fields), knowledge).ways;

    const [bare, [shop, sale]] = ways(
      'POST',
      'shopId: z.number().optional(), timestamp: z.number().optional()',
    );
    expect(Object.keys(bare[0].body)).toEqual(['timestamp']);
    expect([routeOf(shop), sale.body.shopId]).toEqual(['POST /shops', new Flow(shop.id, ['data', 'id'])]);
    const [[{ query }]] = ways('GET', 'startAt: z.number(), endAt: z.number()');
    expect(query.startAt).toBeLessThan(sale.body.timestamp * 1000);
    expect(query.endAt).toBeGreaterThan(sale.body.timestamp * 1000);
  });
});

test('varied scripts stay whole, and a seed repeats them', () => {
  const knowledge = new AppKnowledge();
  const scripts = scriptsOf(TRAFFIC).map(({ script }) => script);
  for (const script of scripts)
    knowledge.learn(
      script,
      script.map(() => answer({ title: 'Dig' })),
    );
  const all = new Set();
  fc.assert(
    fc.property(fc.string(), fc.constantFrom(...scripts), (seed, script) => {
      const vary = () =>
        new InputMutator(knowledge, wordsIn('const MOST = 20'), new Random(seed)).vary(script);
      const varied = vary();
      expect(vary()).toEqual(varied);
      all.add(keyOfScript(varied));
      const ids = varied.map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
      for (const [index, step] of varied.entries())
        expect(ids.slice(0, index)).toEqual(expect.arrayContaining(needsOf(step)));
    }),
    { seed: 6, numRuns: 200 },
  );
  expect(all.size).toBeGreaterThan(150);
});

test('shrinking keeps exactly what a difference needs', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const script = [
    ...names.map((name, index) => stepOf('POST', `/${name}`, index + 1)),
    stepOf('GET', '/list?a=1&b=1&c=1&d=1&e=1', 9),
  ];
  await fc.assert(
    fc.asyncProperty(fc.subarray(names), fc.subarray(names), async (writes, parameters) => {
      const shows = (steps) =>
        writes.every((name) => steps.some(({ path }) => path[0] === name)) &&
        parameters.every((name) => name in steps.at(-1).query);
      const small = await shrink(script, async (scripts) => scripts.map(shows));
      expect(small.slice(0, -1).map(({ path }) => path[0])).toEqual(writes);
      expect(Object.keys(small.at(-1).query)).toEqual(parameters);
    }),
    { seed: 6 },
  );
  expect(await shrink(script, async (scripts) => scripts.map(() => false))).toBeUndefined();
});

describe('differences', () => {
  test.each([
    ['the wording of an error', answer({ error: 'too long' }, 400), answer({ error: 'invalid' }, 400)],
    ['a crash that the change mends', answer({}, 500), answer({ ok: true })],
    [
      'the time of day',
      answer({ at: new Date().toISOString() }),
      answer({ at: new Date(Date.now() + 9).toISOString() }),
    ],
  ])('%s is none', (_, clean, buggy) => expect([...differences(clean, buggy)]).toEqual([]));

  test('a list is told by its titles before its ids, and a long one by the place where it goes wrong', () => {
    const list = (ids) => answer({ items: ids.map((id) => ({ id, title: `Task ${id}` })) });
    const [short] = differences(list([1, 2]), list([2, 1]));
    expect(look(list([1, 2]), short)).toEqual(['Task 1', 'Task 2']);
    const many = Array.from({ length: 40 }, (_, index) => index);
    const [long] = differences(list(many), list(many.with(30, 99)));
    expect(look(list(many), long)).toEqual(['Task 30', 'Task 31', 'Task 32']);
  });

  test('each shows a real difference, and equal replies have none', () => {
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 3 }), fc.jsonValue({ maxDepth: 3 }), (a, b) => {
        expect([...differences(answer(a), answer(a))]).toEqual([]);
        for (const view of differences(answer(a), answer(b)))
          expect(look(answer(a), view)).not.toEqual(look(answer(b), view));
      }),
      { seed: 6 },
    );
  });
});

test('a sweep leaves the deciding input in every direction, and the others alone', () => {
  const asking = (q, page = '1') => [{ ...stepOf('GET', '/items'), query: { q, page } }];
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const random = new Random(String(seed));
      const nearby = (name, leaf) => near(name, leaf, [], wordsIn(''), random);
      const queries = varyAlongInput([[asking(' fig,'), asking('fig')]], nearby).map(([{ query }]) => query);
      expect(queries.map(({ q }) => q)).toEqual(expect.arrayContaining([' fig', 'fig ', 'FIG']));
      expect(new Set(queries.map(({ page }) => page))).toEqual(new Set(['1']));
      expect(varyAlongInput([[asking(' fig'), asking('fig', '2')]], nearby)).toEqual([]);
    }),
    { seed: 6, numRuns: 20 },
  );
});
