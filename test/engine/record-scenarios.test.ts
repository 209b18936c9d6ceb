// Which requests a record's batches hold, given what is known of an app.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findChoices } from '../../src/lab/engine/record/choices.ts';
import { AWKWARD_TEXT } from '../../src/lab/engine/record/common-values.ts';
import { findFeedingWrites } from '../../src/lab/engine/record/feeding-writes.ts';
import { ReadBacks } from '../../src/lab/engine/record/read-backs.ts';
import { ScenarioSource } from '../../src/lab/engine/record/scenarios.ts';
import { basesAmong, DISTANCE } from '../../src/lab/engine/record/scope.ts';
import { variantsOfStep } from '../../src/lab/engine/record/variants.ts';
import { AppKnowledge } from '../../src/lab/source/traffic/knowledge.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { Flow, keyOfScript, needsOf, routeOf, stepOf } from '../../src/lab/source/traffic/script.ts';

const ok = (json) => ({ status: 200, json, text: JSON.stringify(json), headers: {} });
const BOOK = { id: 4, title: 'Emma', copies: 2, tags: ['novel'] };
const SEARCH = stepOf('GET', '/books?q=emma&limit=5');
const CREATE = { ...stepOf('POST', '/books'), body: { title: 'Emma', copies: 2, tags: ['novel'] } };
const READ_CREATED = { ...stepOf('GET', '/books', 2), path: ['books', new Flow(1, ['id'])] };
const MEMBERS = stepOf('GET', '/members?offset=2');
const WITNESS = stepOf('GET', '/books?q=EMMA');

const knowledge = new AppKnowledge();
knowledge.learn([SEARCH], [ok({ items: [BOOK] })]);
knowledge.learn([CREATE, READ_CREATED], [ok(BOOK), ok(BOOK)]);
knowledge.learn([MEMBERS], [ok([{ id: 1, name: 'Ann' }])]);

function batches(seed = 'one', count = 3) {
  const base = (step, distance) => ({
    step,
    distance,
    lead: { script: [step], status: 200, reach: new Map() },
  });
  const bases = [
    base(SEARCH, DISTANCE.witness),
    base(CREATE, DISTANCE.changed),
    base(MEMBERS, DISTANCE.nearby),
  ];
  const scope = {
    explored: { knowledge },
    examples: [],
    others: [],
    feeding: [[CREATE]],
    replies: new Map(),
    bases,
  };
  const words = { names: [], strings: [], numbers: [50, 404] };
  const source = new ScenarioSource(scope, words, [[WITNESS]], new Random(seed));
  return Array.from({ length: count }, () => source.batch(150));
}

const stepsOn = (route) =>
  batches()
    .flat(2)
    .filter((step) => routeOf(step) === route);

test('each input gets the common classes, its absence, and both sides of a limit in the code', () => {
  const queries = stepsOn('GET /books').map(({ query }) => query);
  expect(queries.map(({ q }) => q)).toEqual(expect.arrayContaining(['EMMA', '', ' ', '.', '%', undefined]));
  expect(queries.map(({ limit }) => limit)).toEqual(expect.arrayContaining(['0', '-1', '5abc', '50', '51']));
  expect(queries.map(({ limit }) => limit)).not.toContain('404');
  const bodies = stepsOn('POST /books').map(({ body }) => body);
  expect(bodies.map(({ tags }) => tags)).toEqual(expect.arrayContaining([[], ['novel', null]]));
  expect(bodies.map(({ title }) => title)).toEqual(expect.arrayContaining(['EMMA', AWKWARD_TEXT]));
});

test('a route that shows the bug gets more variants than one nearby', () => {
  const [first] = batches('one', 1);
  const variants = (route) =>
    new Set(first.flat().flatMap((step) => (routeOf(step) === route ? JSON.stringify(step.query) : []))).size;
  expect(variants('GET /members')).toBeGreaterThan(1);
  expect(variants('GET /books')).toBeGreaterThan(3 * variants('GET /members'));
});

test('whatever the seed, a batch adds data first, takes values only from earlier steps, and is the same again', () => {
  fc.assert(
    fc.property(fc.string(), (seed) => {
      const [batch] = batches(seed, 1);
      expect(routeOf(batch[0].at(-1))).toBe('POST /books');
      for (const script of batch)
        for (const [at, step] of script.entries())
          expect(script.slice(0, at).map(({ id }) => id)).toEqual(expect.arrayContaining(needsOf(step)));
      expect(batches(seed, 1)[0].map(keyOfScript)).toEqual(batch.map(keyOfScript));
    }),
    { seed: 18, numRuns: 20 },
  );
});

test('a write is read back in its list, which also shows that a refused one wrote nothing, and then by its id', () => {
  const readBacks = new ReadBacks(knowledge, new Set(), new Map());
  expect(readBacks.ofWrite([CREATE], CREATE).map(routeOf)).toEqual([
    'POST /books',
    'GET /books',
    'GET /books/:id',
  ]);
  expect(readBacks.ofOtherRoutes([SEARCH]).map(routeOf)).toContain('GET /members');
  expect(readBacks.ofListedItem([SEARCH], ok({ items: [BOOK] })).map(routeOf)).toEqual([
    'GET /books',
    'GET /books/:id',
  ]);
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

const queriesLike = (url, targets = {}) =>
  variantsOfStep(stepOf('GET', url), knowledge, { limits: [], triggers: [], ...targets }, new Random('one'))
    .flatMap(({ steps }) => steps)
    .map(({ query }) => Object.values(query).join(' '));

test.each([
  [
    'to=2030-01-09&from=2030-01-01',
    [20],
    ['2030-01-20 2030-01-01', '2030-01-21 2030-01-01', '2029-01-01 2028-01-01'],
  ],
  ['start=09:30&end=11:00', [3], ['09:30 12:30', '09:30 12:45', '09:30 09:45', '09:30 09:30']],
  ['minCopies=7', [], ['2']],
])('%s is varied at the limits of its span, or of the data', (query, limits, expected) => {
  expect(queriesLike(`/a?${query}`, { limits })).toEqual(expect.arrayContaining(expected));
});

test("another route gets a witness's inputs together", () => {
  const witnesses = [stepOf('GET', '/b?size=71&colour=teal')];
  expect(queriesLike('/a?colour=red&size=1', { witnesses })).toContain('teal 71');
});

test("an input's choices are those words of its refusal and of the code that the app accepts", async () => {
  const choicesOf = (accepts) =>
    findChoices(
      (word) => [stepOf('GET', `/a?by=${word}`)],
      ['week', 'utf8'],
      ([{ query }]) =>
        Promise.resolve([
          accepts(query.by) ? ok([]) : { ...ok({ error: 'by must be one of: day, month' }), status: 400 },
        ]),
    );
  expect(await choicesOf((word) => ['day', 'week', 'month'].includes(word))).toEqual([
    'day',
    'month',
    'week',
  ]);
  expect(await choicesOf(() => true)).toEqual([]);
});

test('known values are tried in pairs, and an end stays after its start', () => {
  const app = new AppKnowledge();
  const asked = ['room=a&start=08:00&end=09:00', 'room=b&start=13:00&end=15:00'];
  for (const query of asked) app.learn([stepOf('GET', `/price?${query}`)], [ok({})]);
  const combined = variantsOfStep(
    stepOf('GET', `/price?${asked[0]}`),
    app,
    { limits: [], triggers: [] },
    new Random('one'),
  ).find(({ isUnread }) => isUnread);
  const queries = combined.steps.map(({ query }) => query);
  expect(queries).toContainEqual({ room: 'b', start: '08:00', end: '15:00' });
  expect(queries).toContainEqual({ room: 'b', start: '09:00', end: '13:00' });
  expect(queries.filter(({ start, end }) => start > end)).toEqual([]);
});

test('each batch ends by reading the faulty route again, with and without its inputs', () => {
  for (const batch of batches())
    expect(batch.at(-2).map(({ query }) => query)).toEqual(expect.arrayContaining([SEARCH.query, {}]));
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
