// The scenarios that reach rare states of an app's data. They are written against a small shop on a real socket.
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { json as bodyOf } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { leadOf } from '../../src/lab/engine/explore/lead.ts';
import { DISTANCE } from '../../src/lab/engine/record/scenarios/scope.ts';
import { ScenarioSource } from '../../src/lab/engine/record/scenarios/source.ts';
import { AppKnowledge } from '../../src/lab/source/traffic/knowledge.ts';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { Flow, stepOf } from '../../src/lab/source/traffic/script.ts';
import { Sender } from '../../src/lab/source/traffic/send.ts';

const SEEDED = { email: 'zoe@example.com', productId: 7 };
let products, orders, sender;
/** The states in which a review has found the shop. */
const met = new Set();

function review({ email, productId }) {
  const product = products[productId - 1];
  if (!product || typeof email !== 'string') return [400];
  const own = orders.filter((order) => order.email === email && order.productId === productId);
  if (email === SEEDED.email && productId === SEEDED.productId) met.add('of a seeded order');
  if (own.length === 1 && !own[0].paid && productId > 9) met.add('not paid');
  if (own.length === 2 && own.every(({ paid }) => paid) && productId > 9) met.add('bought twice');
  if (own[0]?.paid && product.archived) met.add('archived since');
  return [201, { verified: own.some(({ paid }) => paid) }];
}

function replyTo(method, [, noun, id], body) {
  const rows = noun === 'products' ? products : orders;
  const row = rows[id - 1];
  if (noun === 'reviews') return review(body);
  if (id && !row) return [404];
  if (method === 'GET') return [200, row ?? rows];
  if (row) return [200, Object.assign(row, noun === 'orders' ? { paid: true } : { archived: true })];
  if (noun === 'orders' && products[body.productId - 1]?.archived !== false) return [409];
  rows.push({ ...body, id: rows.length + 1, ...(noun === 'products' && { archived: false }) });
  return [201, rows.at(-1)];
}

const server = createServer(async (request, response) => {
  const body = request.headers['content-length'] > 0 ? await bodyOf(request) : {};
  const [status, reply] = replyTo(request.method, request.url.split('?')[0].split('/'), body);
  response.writeHead(status).end(JSON.stringify(reply ?? {}));
});

function startApp() {
  products = Array.from({ length: 9 }, (_, at) => ({ id: at + 1, archived: false }));
  orders = [{ id: 1, ...SEEDED, paid: true }];
  let runs = 0;
  return Promise.resolve(() => sender.begin(++runs));
}

const post = (url, id, body) => ({ ...stepOf('POST', url, id), body });
const onRow = (noun, action) => ({ ...post('/', 2), path: [noun, new Flow(1, ['id']), action] });
const PURCHASE = { email: 'jo@example.com', productId: 2 };
const WITNESS = [post('/orders', 1, PURCHASE), onRow('orders', 'pay'), post('/reviews', 3, PURCHASE)];
const KNOWN = [
  [post('/products', 1, { name: 'Jug' }), onRow('products', 'archive')],
  WITNESS,
  [stepOf('GET', '/orders')],
];

beforeAll(async () => {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const open = (port) => Promise.resolve(connect(port, '127.0.0.1'));
  sender = new Sender(open, { app: server.address().port }, new AbortController().signal);
  const knowledge = new AppKnowledge();
  await startApp();
  for (const script of KNOWN) knowledge.learn(script, await sender.run(script, 1));
  const bases = [{ lead: leadOf(WITNESS, []), step: WITNESS.at(-1), distance: DISTANCE.witness }];
  const scope = { explored: { knowledge, plain: [] }, examples: [], others: [], feeding: [] };
  const words = { names: [], strings: [], numbers: [] };
  const source = new ScenarioSource(
    { ...scope, replies: new Map(), witnesses: [WITNESS], bases },
    { words, random: new Random('shop'), scale: 0.3, readScale: 0.3, isOdd: () => false },
  );
  const batches = await source.batches(startApp);
  met.clear();
  for (const batch of batches) {
    await startApp();
    for (const [at, script] of batch.entries()) await sender.run(script, at + 1);
  }
});
afterAll(() => {
  sender.close();
  server.close();
});

test.each(['not paid', 'bought twice', 'archived since', 'of a seeded order'])(
  'a record reviews a purchase that is %s',
  (state) => expect([...met]).toContain(state),
);
