import assert from 'node:assert/strict';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { createApp } from '../src/app.js';

const server = createApp();
let base;

before(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  base = `http://127.0.0.1:${server.address().port}`;
});

after(() => {
  server.close();
  server.closeAllConnections();
});

async function call(method, path, body) {
  const response = await fetch(base + path, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  return { status: response.status, body: await (isJson ? response.json() : response.text()) };
}

const get = (path) => call('GET', path);
const post = (path, body) => call('POST', path, body);
const pluck = (rows, key) => rows.map((row) => row[key]);
const meeting = (date, extra) => ({
  roomId: 2,
  customerId: 1,
  title: 'Kick-off',
  date,
  start: '09:00',
  end: '11:00',
  ...extra,
});

test('answers the health check', async () => {
  assert.deepEqual(await get('/health'), { status: 200, body: { status: 'ok' } });
});

test('lists rooms a page at a time', async () => {
  const { body } = await get('/api/rooms?page=2&pageSize=3');
  assert.deepEqual(pluck(body.items, 'name'), ['Dogwood', 'Elm', 'Fir']);
  assert.equal(body.total, 11);
});

test('filters and sorts rooms', async () => {
  const { body } = await get('/api/rooms?minCapacity=7&equipment=video&sort=-price');
  assert.deepEqual(pluck(body.items, 'name'), ['Ginkgo', 'Cedar', 'Larch']);
});

test('shows a room', async () => {
  const { body } = await get('/api/rooms/1');
  assert.equal(body.name, 'Alder');
  assert.deepEqual(body.equipment, ['screen', 'whiteboard']);
});

test('answers 404 for an unknown room', async () => {
  assert.equal((await get('/api/rooms/999')).status, 404);
});

test('creates, updates and deletes a room', async () => {
  const created = await post('/api/rooms', { name: 'Maple', capacity: 6, hourlyCents: 2400 });
  assert.equal(created.status, 201);
  const path = `/api/rooms/${created.body.id}`;
  const updated = await call('PATCH', path, { capacity: 8 });
  assert.equal(updated.body.capacity, 8);
  assert.equal(updated.body.name, 'Maple');
  assert.equal((await call('DELETE', path)).status, 204);
  assert.equal((await get(path)).status, 404);
});

test('refuses a room without a name', async () => {
  assert.equal((await post('/api/rooms', { capacity: 6, hourlyCents: 2400 })).status, 400);
});

test('keeps a room that has bookings', async () => {
  assert.equal((await call('DELETE', '/api/rooms/1')).status, 409);
});

test("shows a room's day", async () => {
  const { body } = await get('/api/rooms/1/schedule?date=2030-03-04');
  assert.deepEqual(pluck(body.booked, 'id'), [1, 2]);
  assert.deepEqual(body.free, [
    { start: '08:00', end: '09:00' },
    { start: '11:30', end: '18:00' },
  ]);
});

test('finds free rooms', async () => {
  const { body } = await get('/api/availability?date=2030-03-04&start=14:00&end=16:00&equipment=projector');
  assert.deepEqual(pluck(body.items, 'name'), ['Ginkgo', 'Katsura']);
  assert.equal(body.items[0].totalCents, 14000);
});

test('searches customers', async () => {
  const { body } = await get('/api/customers?q=northwind');
  assert.deepEqual(pluck(body.items, 'name'), ['Ana Duarte', 'Maya Okafor']);
});

test('shows a customer with their spending', async () => {
  const { body } = await get('/api/customers/3');
  assert.equal(body.bookingCount, 2);
  assert.equal(body.spentCents, 36760);
});

test('creates, updates and deletes a customer', async () => {
  const created = await post('/api/customers', { name: 'Nina Park', email: 'nina@park.example' });
  assert.equal(created.status, 201);
  assert.equal(created.body.tier, 'standard');
  const path = `/api/customers/${created.body.id}`;
  assert.equal((await call('PATCH', path, { tier: 'member' })).body.tier, 'member');
  assert.equal((await call('DELETE', path)).status, 204);
});

test('refuses an email that is already registered', async () => {
  assert.equal((await post('/api/customers', { name: 'Tom', email: 'tom@fjord.example' })).status, 409);
});

test('lists discount codes', async () => {
  const { body } = await get('/api/discounts?pageSize=2');
  assert.deepEqual(pluck(body.items, 'code'), ['BIGDAY', 'CHARITY']);
});

test('shows how often a code was used', async () => {
  const { body } = await get('/api/discounts/FRIENDS');
  assert.equal(body.uses, 1);
  assert.equal(body.usesLeft, 2);
});

test('creates and deactivates a code', async () => {
  const created = await post('/api/discounts', { code: 'SUMMER20', kind: 'percent', value: 20 });
  assert.equal(created.status, 201);
  assert.equal((await post('/api/discounts/SUMMER20/deactivate')).body.active, false);
});

test("lists a room's bookings in March", async () => {
  const { body } = await get('/api/bookings?roomId=3&from=2030-03-01&to=2030-03-31');
  assert.deepEqual(pluck(body.items, 'id'), [3, 10]);
});

test('shows a booking', async () => {
  const { body } = await get('/api/bookings/1');
  assert.equal(body.roomName, 'Alder');
  assert.equal(body.customerName, 'Maya Okafor');
  assert.equal(body.headcount, 3);
});

test('quotes a member with a code', async () => {
  const { body } = await post(
    '/api/quotes',
    meeting('2030-05-06', { customerId: 2, discountCode: 'WELCOME10' }),
  );
  assert.equal(body.baseCents, 4000);
  assert.equal(body.totalCents, 3240);
});

test('refuses an expired code', async () => {
  assert.equal((await post('/api/quotes', meeting('2030-05-06', { discountCode: 'WINTER20' }))).status, 409);
});

test('books a room', async () => {
  const { status, body } = await post(
    '/api/bookings',
    meeting('2030-05-07', { attendees: ['ivy@guests.example'] }),
  );
  assert.equal(status, 201);
  assert.equal(body.status, 'pending');
  assert.deepEqual(body.attendees, ['ivy@guests.example']);
  assert.equal(body.price.totalCents, 4000);
});

test('refuses an overlapping booking', async () => {
  await post('/api/bookings', meeting('2030-05-08'));
  assert.equal(
    (await post('/api/bookings', meeting('2030-05-08', { start: '10:00', end: '12:00' }))).status,
    409,
  );
});

test('refuses a booking outside opening hours', async () => {
  assert.equal(
    (await post('/api/bookings', meeting('2030-05-09', { start: '19:00', end: '20:00' }))).status,
    409,
  );
});

test('moves a booking and prices it again', async () => {
  const created = await post('/api/bookings', meeting('2030-05-10'));
  const { body } = await call('PATCH', `/api/bookings/${created.body.id}`, { start: '13:00', end: '16:00' });
  assert.equal(body.start, '13:00');
  assert.equal(body.price.totalCents, 6000);
});

test('confirms and completes a booking', async () => {
  const created = await post('/api/bookings', meeting('2030-05-13'));
  const path = `/api/bookings/${created.body.id}/status`;
  assert.equal((await post(path, { status: 'confirmed' })).body.status, 'confirmed');
  assert.equal((await post(path, { status: 'completed' })).body.status, 'completed');
});

test('charges a fee for a late cancellation', async () => {
  const created = await post('/api/bookings', meeting('2030-05-15'));
  const path = `/api/bookings/${created.body.id}`;
  await post(`${path}/status`, { status: 'confirmed' });
  const { body } = await post(`${path}/cancel`, { cancelledAt: '2030-05-13T17:00' });
  assert.equal(body.status, 'cancelled');
  assert.equal(body.feeCents, 2000);
});

test('refuses to cancel a completed booking', async () => {
  assert.equal((await post('/api/bookings/1/cancel', { cancelledAt: '2030-03-01T09:00' })).status, 409);
});

test('reports usage', async () => {
  const { body } = await get('/api/reports/usage?from=2030-03-04&to=2030-03-10');
  const alder = body.rooms.find((room) => room.name === 'Alder');
  assert.equal(alder.bookedHours, 2.5);
  assert.equal(alder.usagePercent, 5);
});

test('reports revenue by month', async () => {
  const { body } = await get('/api/reports/revenue?from=2030-03-01&to=2030-04-30');
  assert.deepEqual(pluck(body.rows, 'key'), ['2030-03', '2030-04']);
  assert.equal(body.rows[1].revenueCents, 25150);
});

test('exports bookings as CSV', async () => {
  const { body } = await get('/api/exports/bookings.csv?roomId=1&status=completed');
  const lines = body.trim().split('\r\n');
  assert.equal(lines.length, 3);
  assert.equal(lines[0], 'id,date,start,end,room,customer,title,status,code,charged');
  assert.equal(lines[1], '1,2030-03-04,09:00,10:00,Alder,Maya Okafor,Weekly planning,completed,,15.00');
});
