import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';

let child;
let origin;

before(async () => {
  child = spawn(process.execPath, ['src/server.js'], {
    cwd: new URL('..', import.meta.url),
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  for await (const line of createInterface({ input: child.stdout })) {
    origin = /http:\S+/.exec(line)?.[0];
    if (origin) break;
  }
  assert.ok(origin, 'the server did not start');
});

after(() => child.kill());

function client(token) {
  return async (signature, payload) => {
    const [method, path] = signature.split(' ');
    const response = await fetch(origin + path, {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(payload),
    });
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, body: await (isJson ? response.json() : response.text()) };
  };
}

const admin = client('admin-amara');
const ben = client('agent-ben');
const chloe = client('agent-chloe');
const elena = client('customer-elena');
const farid = client('customer-farid');
const column = (reply, key) => reply.body.data.map((row) => row[key]);
const draft = { subject: 'Printer offline', description: 'It stopped this morning.' };
const newTicket = async () => `/api/tickets/${(await elena('POST /api/tickets', draft)).body.id}`;

// These read the seed data, so they come before the tests that write.

test('health is public', async () => {
  assert.equal((await fetch(`${origin}/health`)).status, 200);
});

test('an unknown token is refused', async () => {
  assert.equal((await client('nope')('GET /api/me')).status, 401);
});

test('me describes the caller without the token', async () => {
  const { body } = await elena('GET /api/me');
  assert.equal(body.plan, 'premium');
  assert.equal(body.token, undefined);
});

test('users can be listed by role', async () => {
  assert.deepEqual(column(await ben('GET /api/users?role=customer'), 'id'), [5, 6, 7]);
});

test('tickets are paged, newest first', async () => {
  const reply = await ben('GET /api/tickets?perPage=3&page=2');
  assert.deepEqual(column(reply, 'id'), [5, 4, 3]);
  assert.equal(reply.body.meta.total, 8);
});

test('tickets can be filtered and sorted', async () => {
  const reply = await ben('GET /api/tickets?status=new,open&sort=-priority');
  assert.deepEqual(column(reply, 'id'), [3, 6, 7, 4]);
});

test('customers see only their own tickets', async () => {
  assert.deepEqual(column(await farid('GET /api/tickets'), 'id'), [8, 5, 2]);
  assert.equal((await farid('GET /api/tickets/3')).status, 404);
});

test('a ticket has a due time', async () => {
  assert.equal((await ben('GET /api/tickets/3')).body.dueAt, '2024-03-04T10:00:00.000Z');
});

test('internal notes are hidden from customers', async () => {
  assert.deepEqual(column(await ben('GET /api/tickets/3/comments'), 'id'), [4, 5]);
  assert.deepEqual(column(await elena('GET /api/tickets/3/comments'), 'id'), [4]);
});

test('labels are listed by name', async () => {
  const names = column(await ben('GET /api/labels'), 'name');
  assert.deepEqual(names, ['account', 'billing', 'bug', 'feature-request']);
});

test('a shared view can be run', async () => {
  assert.deepEqual(column(await chloe('GET /api/views/1/tickets'), 'id'), [7, 4]);
});

test('private views are listed only for their owner', async () => {
  assert.deepEqual(column(await chloe('GET /api/views'), 'name'), ['Triage']);
});

test('search ranks subjects above descriptions', async () => {
  assert.deepEqual(column(await ben('GET /api/search?q=invoice'), 'id'), [2, 5]);
});

test('search needs a query', async () => {
  assert.equal((await ben('GET /api/search')).status, 422);
});

test('the export is CSV', async () => {
  const lines = (await ben('GET /api/export/tickets?priority=low')).body.split('\r\n');
  assert.match(lines[0], /^id,subject,status/);
  assert.match(lines[1], /^4,"Dark mode, please",new,low/);
});

test('the workload report puts the busiest agent first', async () => {
  const { body } = await ben('GET /api/reports/workload');
  assert.deepEqual(body.agents[0], { id: 2, name: 'Ben Novak', active: 2, urgent: 1 });
  assert.equal(body.unassigned, 2);
});

test('the SLA report counts met and breached tickets', async () => {
  const { body } = await ben('GET /api/reports/sla?asOf=2024-03-08T00:00:00Z');
  const high = body.priorities.find((row) => row.priority === 'high');
  assert.deepEqual([high.met, high.breached], [2, 1]);
});

test('the time report is for admins', async () => {
  assert.equal((await admin('GET /api/reports/time')).body.minutes, 210);
  assert.equal((await ben('GET /api/reports/time')).status, 403);
});

// These write.

test('a customer opens a ticket', async () => {
  const { status, body } = await farid('POST /api/tickets', draft);
  assert.equal(status, 201);
  assert.deepEqual([body.status, body.priority, body.requesterId], ['new', 'normal', 6]);
});

test('a ticket needs a subject', async () => {
  const { status, body } = await farid('POST /api/tickets', { description: 'Help' });
  assert.equal(status, 422);
  assert.ok(body.error.fields.subject);
});

test('an agent changes the priority', async () => {
  const { body } = await ben(`PATCH ${await newTicket()}`, { priority: 'high' });
  assert.equal(body.priority, 'high');
});

test('an admin deletes a ticket', async () => {
  const ticket = await newTicket();
  assert.equal((await admin(`DELETE ${ticket}`)).status, 204);
  assert.equal((await admin(`GET ${ticket}`)).status, 404);
});

test('assigning a new ticket opens it', async () => {
  const { body } = await ben(`PUT ${await newTicket()}/assignee`, { assigneeId: 3 });
  assert.deepEqual([body.assigneeId, body.status], [3, 'open']);
});

test('a customer cannot be the assignee', async () => {
  assert.equal((await ben(`PUT ${await newTicket()}/assignee`, { assigneeId: 6 })).status, 422);
});

test('a ticket is resolved and then closed', async () => {
  const ticket = await newTicket();
  await ben(`PUT ${ticket}/assignee`, { assigneeId: 2 });
  assert.ok((await ben(`POST ${ticket}/status`, { status: 'resolved' })).body.resolvedAt);
  assert.equal((await elena(`POST ${ticket}/status`, { status: 'closed' })).body.status, 'closed');
});

test('the workflow cannot be skipped', async () => {
  assert.equal((await ben(`POST ${await newTicket()}/status`, { status: 'pending' })).status, 409);
});

test('a closed ticket takes no comments', async () => {
  assert.equal((await elena('POST /api/tickets/1/comments', { body: 'Hello?' })).status, 409);
});

test('a customer reply reopens a pending ticket', async () => {
  assert.equal((await farid('POST /api/tickets/5/comments', { body: 'It is 1010.' })).status, 201);
  assert.equal((await farid('GET /api/tickets/5')).body.status, 'open');
});

test('a label is created', async () => {
  const { status, body } = await ben('POST /api/labels', { name: 'hardware' });
  assert.deepEqual([status, body.name], [201, 'hardware']);
});

test('label names are unique', async () => {
  assert.equal((await ben('POST /api/labels', { name: 'bug' })).status, 409);
});

test('a label is added to a ticket and removed', async () => {
  const ticket = await newTicket();
  assert.deepEqual((await ben(`PUT ${ticket}/labels/2`)).body.labels, ['bug']);
  assert.deepEqual((await ben(`DELETE ${ticket}/labels/2`)).body.labels, []);
});

test('logged time adds up', async () => {
  const ticket = await newTicket();
  await ben(`POST ${ticket}/time`, { minutes: 20, date: '2024-03-11' });
  await chloe(`POST ${ticket}/time`, { minutes: 15, date: '2024-03-12' });
  assert.equal((await ben(`GET ${ticket}/time`)).body.totalMinutes, 35);
});

test('an agent deletes only their own time', async () => {
  assert.equal((await chloe('DELETE /api/tickets/6/time/5')).status, 403);
  assert.equal((await ben('DELETE /api/tickets/6/time/5')).status, 204);
});

test('a view is saved', async () => {
  const view = { name: 'Fires', filters: { priority: ['urgent'] } };
  const { body } = await chloe('POST /api/views', view);
  assert.deepEqual(column(await chloe(`GET /api/views/${body.id}/tickets`), 'id'), [3]);
});

test('a view is deleted', async () => {
  const { body } = await chloe('POST /api/views', { name: 'Scratch' });
  assert.equal((await chloe(`DELETE /api/views/${body.id}`)).status, 204);
});
