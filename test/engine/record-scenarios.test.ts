// Which requests a record's batches hold. They are written against a small app on a real socket.
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { json as bodyOf } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { leadOf } from '../../src/lab/engine/explore/lead.ts';
import { requestsAtBoundaries, scaleOfInput } from '../../src/lab/engine/record/scenarios/boundaries.ts';
import { findChoices } from '../../src/lab/engine/record/scenarios/choices.ts';
import { AWKWARD_TEXT } from '../../src/lab/engine/record/scenarios/common-values.ts';
import { InputDrawer } from '../../src/lab/engine/record/scenarios/drawn.ts';
import { findFeedingWrites } from '../../src/lab/engine/record/scenarios/feeding-writes.ts';
import { KnownValues } from '../../src/lab/engine/record/scenarios/known-values.ts';
import { ReadBacks } from '../../src/lab/engine/record/scenarios/read-backs.ts';
import { inputsOfRequest } from '../../src/lab/engine/record/scenarios/request-inputs.ts';
import { basesAmong, DISTANCE } from '../../src/lab/engine/record/scenarios/scope.ts';
import { ScenarioSource } from '../../src/lab/engine/record/scenarios/source.ts';
import { spanVariants } from '../../src/lab/engine/record/scenarios/spans.ts';
import { otherVariants } from '../../src/lab/engine/record/scenarios/variants.ts';
import { BatchWriter } from '../../src/lab/engine/record/scenarios/writer.ts';
import { AppKnowledge } from '../../src/lab/source/traffic/knowledge.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { Flow, Fresh, keyOfScript, needsOf, routeOf, stepOf } from '../../src/lab/source/traffic/script.ts';
import { Sender } from '../../src/lab/source/traffic/send.ts';

const [MAX_TITLE, MAX_COPIES, MAX_PAGE, CLOSING] = [37, 83, 30, '16:45'];
let books, visits, requestsLeft;

function saveBook(book) {
  const { title, copies = 1, tags = [] } = book;
  const isValid =
    typeof title === 'string' &&
    title.trim() &&
    title.length <= MAX_TITLE &&
    Number.isInteger(copies) &&
    copies <= MAX_COPIES &&
    Array.isArray(tags);
  if (!isValid) return [400];
  if (books.some((other) => other.title === title && other.id !== book.id)) return [409];
  return [200, (books[book.id - 1] = book)];
}

function saveVisit(visit) {
  const { id, bookId, start, end } = visit;
  if (![start, end].every((time) => /^\d\d:\d\d$/.test(time)) || start >= end || end > CLOSING) return [400];
  if (!books[bookId - 1]) return [404];
  const clashes = (other) =>
    other.id !== id && other.bookId === bookId && other.start < end && start < other.end;
  return visits.some(clashes) ? [409] : [200, (visits[id - 1] = visit)];
}

/** A note that is no text is stored, and from then on the list of books fails. */
function replyTo(method, { pathname, searchParams }, body) {
  const [, noun, id] = pathname.split('/');
  const [rows, save] = noun === 'books' ? [books, saveBook] : [visits, saveVisit];
  if (noun === 'members') return [200, [{ name: 'Ann' }].slice(Number(searchParams.get('offset')))];
  if (method === 'POST') return save({ ...body, id: rows.length + 1 });
  const row = rows[id - 1];
  if (id) return !row ? [404] : method === 'GET' ? [200, row] : save({ ...row, ...body, id: row.id });
  const { q = '', limit = 10, page = 1 } = Object.fromEntries(searchParams);
  const size = Math.min(MAX_PAGE, limit);
  const found = books.filter(({ title, note = '' }) =>
    (title + note.trim()).toLowerCase().includes(q.toLowerCase()),
  );
  return [200, { items: found.slice((page - 1) * size, page * size) }];
}

const server = createServer(async (request, response) => {
  const body = request.method === 'GET' ? undefined : await bodyOf(request);
  let [status, reply] = [429];
  try {
    if (requestsLeft-- > 0)
      [status, reply] = replyTo(request.method, new URL(request.url, 'http://app'), body);
  } catch {
    status = 500;
  }
  response.writeHead(status).end(JSON.stringify(reply ?? {}));
});
let sender;

function startApp(limit = Infinity) {
  books = ['Kim', 'Nostromo', 'Ulysses'].map((title, at) => ({ id: at + 1, title, copies: 1, note: 'Old' }));
  [visits, requestsLeft] = [[], limit];
  let runs = 0;
  return Promise.resolve(() => sender.begin(++runs));
}

/** Each step of a batch with its reply, on a newly started app. */
async function replayed(batch) {
  await startApp();
  const sent = [];
  for (const [at, script] of batch.entries()) {
    const answers = await sender.run(script, at + 1);
    sent.push(...answers.map((answer, index) => ({ ...script[index], ...answer, script })));
  }
  return sent;
}

const ok = (json) => ({ status: 200, json, text: JSON.stringify(json), headers: {} });
const SEARCH = stepOf('GET', '/books?q=kim&limit=5&page=1');
const CREATE = {
  ...stepOf('POST', '/books'),
  body: { title: new Fresh('Emma'), copies: 2, tags: ['novel'], note: 'New' },
};
const READ_CREATED = { ...stepOf('GET', '/books', 2), path: ['books', new Flow(1, ['id'])] };
const UPDATE = { ...READ_CREATED, method: 'PATCH', body: { copies: 3 } };
const VISIT = {
  ...stepOf('POST', '/visits', 2),
  body: { bookId: new Flow(1, ['id']), start: '09:00', end: '10:00' },
};
const MOVE = {
  ...stepOf('PATCH', '/visits', 3),
  path: ['visits', new Flow(2, ['id'])],
  body: { start: '11:00', end: '12:00' },
};
const MEMBERS = stepOf('GET', '/members?offset=2');
const BASES = [
  [[SEARCH], DISTANCE.witness],
  [[CREATE], DISTANCE.witness],
  [[CREATE, UPDATE], DISTANCE.changed],
  [[CREATE, VISIT], DISTANCE.changed],
  [[CREATE, VISIT, MOVE], DISTANCE.changed],
  [[MEMBERS], DISTANCE.nearby],
];
const knowledge = new AppKnowledge();

function batchesFor(seed, scale = 1) {
  const bases = BASES.map(([script, distance]) => ({
    lead: leadOf(script, []),
    step: script.at(-1),
    distance,
  }));
  const scope = {
    ...{ explored: { knowledge, plain: [] }, examples: [], others: [], feeding: [[CREATE]] },
    ...{ replies: new Map(), witnesses: [[stepOf('GET', '/books?q=KIM')]], bases },
  };
  const words = { names: [], strings: [], numbers: [MAX_PAGE, 404] };
  return new ScenarioSource(scope, {
    words,
    random: new Random(seed),
    scale,
    readScale: scale,
    isOdd: () => false,
  }).batches(() => startApp());
}

const sent = [];
const sentTo = (route) => sent.filter((step) => routeOf(step) === route);

beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const ports = { app: server.address().port };
  sender = new Sender(
    (port) => Promise.resolve(connect(port, '127.0.0.1')),
    ports,
    new AbortController().signal,
  );
  await startApp();
  for (const [run, script] of [[CREATE, READ_CREATED], ...BASES.map(([each]) => each)].entries())
    knowledge.learn(script, await sender.run(script, run));
  for (const batch of await batchesFor('one')) sent.push(...(await replayed(batch)));
});
afterAll(() => {
  sender.close();
  server.close();
});

test('each input gets the common classes, its absence, and both sides of a limit in the code', () => {
  const queries = sentTo('GET /books').map(({ query }) => query);
  expect(queries.map(({ q }) => q)).toEqual(expect.arrayContaining(['KIM', '', ' ', '.', '%', undefined]));
  expect(queries.map(({ limit }) => limit)).toEqual(expect.arrayContaining(['0', '-1', '5abc', '30', '31']));
  expect(queries.map(({ limit }) => limit)).not.toContain('404');
  const bodies = sentTo('POST /books').map(({ body }) => body);
  expect(bodies.map(({ tags }) => tags)).toEqual(expect.arrayContaining([[], ['novel', null]]));
  expect(bodies.map(({ note }) => note)).toEqual(
    expect.arrayContaining(['  New  ', '\tNew\n', 'New  and   more']),
  );
  expect(bodies.map(({ title }) => title)).toContainEqual(new Fresh(AWKWARD_TEXT));
});

test('limits that the changed code does not name are found, and a text is sent both padded and at its limit', () => {
  const bodies = sentTo('POST /books').map(({ body }) => body);
  expect(bodies.map(({ copies }) => copies)).toEqual(expect.arrayContaining([MAX_COPIES, MAX_COPIES + 1]));
  const lengths = bodies.flatMap(({ title }) =>
    typeof title === 'string' ? `${title.trim().length} in ${title.length}` : [],
  );
  expect(lengths).toEqual(expect.arrayContaining(['37 in 37', '38 in 38', '37 in 38']));
  for (const route of ['POST /visits', 'PATCH /visits/:id'])
    expect(sentTo(route).map(({ body, status }) => `${body.end} ${status}`)).toEqual(
      expect.arrayContaining([`${CLOSING} 200`, '17:00 400']),
    );
});

test('a route that shows the bug gets more variants than one nearby', () => {
  const variants = (route) => new Set(sentTo(route).map(({ query }) => JSON.stringify(query))).size;
  expect(variants('GET /members')).toBeGreaterThan(1);
  expect(variants('GET /books')).toBeGreaterThan(3 * variants('GET /members'));
});

test('a write that breaks the app is left out, and costs no later request', () => {
  expect(sent.filter(({ status }) => status >= 500)).toEqual([]);
  expect(sentTo('POST /books').map(({ body }) => body.note)).not.toContain(null);
  expect(sentTo('POST /books').map(({ body }) => body.note)).toContain('constructor');
});

test('a list is filled past the cap in the code, and its second page is read with a larger size', () => {
  const pages = sentTo('GET /books').filter(({ query }) => query.limit === '31');
  expect(pages.map(({ json }) => json.items.length)).toContain(MAX_PAGE);
  expect(pages.some(({ query, json }) => query.page === '2' && json.items.length)).toBe(true);
});

test('each seeded row is updated, and a row is moved onto another that the same scenario made', () => {
  expect(sentTo('PATCH /books/:id').map(({ path }) => path[1])).toEqual(
    expect.arrayContaining(['1', '2', '3']),
  );
  expect(sentTo('PATCH /visits/:id').map(({ status }) => status)).toContain(409);
});

test('a unique text is sent again in other capitals, padded, and with an accent', () => {
  const titles = sentTo('POST /books').map(({ body }) => body.title?.text);
  expect(titles).toEqual(expect.arrayContaining(['EMMA', ' Emma ', 'Émma']));
});

test('each kind of update that the app accepts is sent to each seeded row', () => {
  const emptied = sentTo('PATCH /books/:id').filter(
    ({ body, status }) => body.copies === 0 && status === 200,
  );
  expect(emptied.map(({ path }) => path[1])).toEqual(expect.arrayContaining(['1', '2', '3']));
});

test('whatever the seed, a step takes values only from earlier ones, and the batches are the same again', async () => {
  await fc.assert(
    fc.asyncProperty(fc.string(), async (seed) => {
      const scripts = (await batchesFor(seed, 0.15)).flat();
      for (const script of scripts) {
        const ids = script.map(({ id }) => id);
        expect(new Set(ids).size).toBe(ids.length);
        for (const [at, step] of script.entries())
          expect(ids.slice(0, at)).toEqual(expect.arrayContaining(needsOf(step)));
      }
      expect((await batchesFor(seed, 0.15)).flat().map(keyOfScript)).toEqual(scripts.map(keyOfScript));
    }),
    { seed: 18, numRuns: 3 },
  );
});

test('an app that limits its rate gets batches within that limit, and only a few', async () => {
  const writer = new BatchWriter(() => startApp(5));
  for (let left = 100; left > 0; left--) await writer.open([MEMBERS]);
  expect(writer.take().map(({ length }) => length)).toEqual([5, 5, 5, 5]);
  expect(writer.isCutShort).toBe(true);
});

test('the search along an input finds both sides of each limit', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: -500, max: 10 }),
      fc.integer({ min: 10, max: 5000 }),
      async (low, high) => {
        const scale = { start: 10, ends: [100_000, -1000], at: (place) => ({ place }) };
        const found = await requestsAtBoundaries(scale, ({ place }) =>
          Promise.resolve(String(place >= low && place <= high)),
        );
        expect(new Set(found.map(({ place }) => place))).toEqual(new Set([high, high + 1, low, low - 1]));
      },
    ),
    { seed: 18, numRuns: 50 },
  );
});

test('the search keeps no place at which the app begins to crash, and gives up at the first crash', async () => {
  const scale = { start: 10, ends: [100_000], at: (place) => ({ place }) };
  let crashes = 0;
  const outcomeOf = ({ place }) =>
    Promise.resolve(place > 90_000 ? 'refused' : place > 500 ? void crashes++ : 'ok');
  expect([await requestsAtBoundaries(scale, outcomeOf), crashes]).toEqual([[], 1]);
});

test.each([1e21, 1e-7, '123456789012345678'])(
  'the number %s is searched in bounded time, or not at all',
  async (number) => {
    for (const scale of scaleOfInput(CREATE, [['body', 'copies'], number]))
      expect(
        await requestsAtBoundaries(scale, ({ body }) => Promise.resolve(String(body.copies > 5))),
      ).toHaveLength(2);
    expect(scaleOfInput(CREATE, [['body', 'copies'], number])).toHaveLength(number < 1 ? 1 : 0);
  },
);

test('no request names by its number a row that the batch has made', () => {
  const ids = sent.flatMap(({ path: [noun, id] }) => (noun === 'books' && /^[1-9]\d?$/.test(id) ? id : []));
  expect(new Set(ids)).toEqual(new Set(['1', '2', '3']));
});

test('a write is read back in its list, which also shows that a refused one wrote nothing, and then by its id', () => {
  const readBacks = new ReadBacks(knowledge, new Set(), new Map());
  expect(readBacks.ofWrite([CREATE], CREATE).map(routeOf)).toEqual([
    'POST /books',
    'GET /books',
    'GET /books/:id',
  ]);
  expect(readBacks.ofAllRoutes([SEARCH], SEARCH).map(routeOf)).toContain('GET /members');
  expect(readBacks.ofListedItem([SEARCH], ok({ items: books })).map(routeOf)).toEqual([
    'GET /books',
    'GET /books/:id',
  ]);
});

test('a row is searched for by the text that its reply gave', () => {
  const app = new AppKnowledge();
  app.learn([stepOf('GET', '/books?title=Kim&limit=1')], [ok([])]);
  const [search] = new ReadBacks(app, new Set(), new Map()).ofSearch(
    [CREATE],
    CREATE,
    ok({ book: { title: 'Emma', note: 'New' } }),
  );
  expect(search.query).toEqual({ title: new Flow(1, ['book', 'title']) });
});

test('an update also gets the fields that create its row', () => {
  expect(inputsOfRequest(UPDATE, knowledge).missing.map(([path]) => path[1])).toEqual(
    expect.arrayContaining(['title', 'note']),
  );
});

test('a write that the app takes only once is varied in a room of its own', () => {
  const book = (roomId, id) => ({ ...stepOf('POST', '/bookings', id), body: { roomId, start: '09:00' } });
  const inSeededRoom = [book(2, 1)];
  const inNewRoom = [stepOf('POST', '/rooms'), book(new Flow(1, ['id']), 2)];
  const tried = (script, status) => ({
    ...{ script, status: 200, reach: new Map() },
    answers: script.map(() => ok({})),
    repeated: script.map(() => ({ ...ok({}), status })),
  });
  const varied = (status) =>
    basesAmong([tried(inSeededRoom, status), tried(inNewRoom, 200)], [inSeededRoom], () => false).map(
      ({ lead }) => lead.script,
    );
  expect(varied(409)).toEqual([inNewRoom]);
  expect(varied(200)).toEqual([inSeededRoom]);
});

test.each([
  [
    ['2030-01-01', '2030-01-09'],
    [20],
    ['2030-01-01 2030-01-20', '2030-01-01 2030-01-21', '2028-01-01 2029-01-01'],
  ],
  [['09:30', '11:00'], [3], ['09:30 12:30', '09:30 12:45', '09:30 09:45', '09:30 09:30']],
])('the span of %s is varied at its limits', ([from, to], limits, expected) => {
  const spans = spanVariants(
    [
      [['query', 'to'], to],
      [['query', 'from'], from],
    ],
    limits,
  ).flat();
  expect(spans.map((changes) => changes.map(([, leaf]) => leaf).join(' '))).toEqual(
    expect.arrayContaining(expected),
  );
});

test("another route gets a witness's inputs together", () => {
  const step = stepOf('GET', '/a?colour=red&size=1');
  const targets = { limits: [], triggers: [], witnesses: [stepOf('GET', '/b?size=71&colour=teal')] };
  const variants = otherVariants(
    step,
    inputsOfRequest(step, knowledge).present,
    targets,
    new KnownValues(knowledge),
    new Random('one'),
  );
  expect(variants.flat().map(({ query }) => query)).toContainEqual({ colour: 'teal', size: '71' });
});

test('a bound gets the values that items have', () => {
  expect(new KnownValues(knowledge).candidates('minCopies', '7')).toContain('2');
});

test('known values are drawn in pairs, and an end stays after its start', () => {
  const app = new AppKnowledge();
  const asked = ['room=a&start=08:00&end=09:00', 'room=b&start=13:00&end=15:00'];
  for (const query of asked) app.learn([stepOf('GET', `/price?${query}`)], [ok({})]);
  const drawer = new InputDrawer(new KnownValues(app), new Random('one'), () => false);
  const queries = Array.from(
    { length: 500 },
    () => drawer.draw(stepOf('GET', `/price?${asked[0]}`), []).query,
  );
  expect(queries).toContainEqual({ room: 'b', start: '08:00', end: '15:00' });
  expect(queries).toContainEqual({ room: 'b', start: '09:00', end: '13:00' });
  expect(queries.filter(({ start, end }) => start > end)).toEqual([]);
});

test("an input's choices are those words of its refusal and of the code that the app accepts", async () => {
  const refusal = { ...ok({ error: 'by must be one of: day, month' }), status: 400 };
  const choicesOf = (accepts) =>
    findChoices((word) => Promise.resolve(accepts(word) ? ok([]) : refusal), ['week', 'utf8']);
  const taken = ['day', 'month', 'week', '-day'];
  expect(await choicesOf((word) => taken.includes(word))).toEqual(taken);
  expect(await choicesOf(() => true)).toEqual([]);
});

test('a write feeds a read if the reply changes after it, and only then', async () => {
  const leads = ['GET /total', 'GET /clock', 'POST /sales', 'POST /notes', 'DELETE /sales/1'].map((line) => ({
    script: [stepOf(...line.split(' '))],
    status: 200,
  }));
  let [sales, ticks] = [0, 0];
  function replyTo({ path: [noun] }) {
    if (noun === 'sales') sales++;
    return ok(noun === 'clock' ? ticks++ : sales);
  }
  const send = (script) => Promise.resolve(script.map(replyTo));
  const feeding = await findFeedingWrites(leads, new Set(['GET /total', 'GET /clock']), 1, send);
  expect(feeding.flat().map(routeOf)).toEqual(['POST /sales']);
});
