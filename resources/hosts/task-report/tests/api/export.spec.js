import { expect, test } from '../fixtures.js';

const csv = async (api, params) => (await api.get('/api/tasks.csv', params)).text();

test('exports a heading and a row for each task', async ({ api, project }) => {
  const task = await api.add({
    title: 'Ship it',
    assignee: 'chen',
    dueDate: '2026-01-20',
    tags: ['ios', 'bug'],
    estimateMinutes: 90,
  });
  const response = await api.get('/api/tasks.csv');
  expect(response.headers()['content-type']).toContain('text/csv');
  expect((await response.text()).split('\r\n')).toEqual([
    'id,project,title,status,priority,assignee,due,tags,estimate,spent,created,completed,notes',
    `${task.id},${project.name},Ship it,todo,normal,chen,2026-01-20,bug ios,90,0,2026-01-12 12:00,,`,
    '',
  ]);
});

test('quotes commas, quotation marks and line breaks', async ({ api }) => {
  await api.add({ title: 'Say "hi", twice', notes: 'one\ntwo' });
  const text = await csv(api);
  expect(text).toContain('"Say ""hi"", twice"');
  expect(text).toContain('"one\ntwo"');
});

test('keeps a spreadsheet from running a title as a formula', async ({ api }) => {
  await api.add({ title: '=1+1' });
  expect(await csv(api)).toContain(",'=1+1,");
});

test('writes times in the given zone', async ({ api }) => {
  await api.add({ completedAt: '2026-01-12T20:00:00Z' });
  expect(await csv(api, { tz: 'Asia/Tokyo' })).toContain('2026-01-12 21:00,2026-01-13 05:00');
});

test('follows the filters and the order of the list', async ({ api }) => {
  await api.addAll({ title: 'a' }, { title: 'b' }, { title: 'c', status: 'done' });
  const rows = (await csv(api, { status: 'todo', sort: 'title' })).trim().split('\r\n').slice(1);
  expect(rows.map((row) => row.split(',')[2])).toEqual(['a', 'b']);
});

test('is not cut into pages', async ({ request }) => {
  const text = await (await request.get('/api/tasks.csv')).text();
  expect(text.trim().split('\r\n')).toHaveLength(25);
});
