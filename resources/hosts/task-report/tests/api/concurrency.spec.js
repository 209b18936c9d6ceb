import { bodyOf, expect, test } from '../fixtures.js';

test('keeps simultaneous edits to different fields', async ({ api }) => {
  const task = await api.add();
  const edits = [{ title: 'Renamed' }, { priority: 'high' }, { assignee: 'chen' }, { dueDate: '2026-01-30' }];
  await Promise.all(edits.map((changes) => api.edit(task, changes)));
  expect(await api.read(task)).toMatchObject({ ...Object.assign({}, ...edits), version: 5 });
});

test('counts all time that is logged simultaneously', async ({ api }) => {
  const task = await api.add();
  await Promise.all([5, 10, 20, 40].map((minutes) => api.logTime(task, minutes)));
  expect((await api.read(task)).spentMinutes).toBe(75);
});

test('keeps all tags that are added simultaneously', async ({ api }) => {
  const task = await api.add();
  await Promise.all(['a', 'b', 'c'].map((tag) => api.addTags(task, [tag])));
  expect((await api.read(task)).tags).toEqual(['a', 'b', 'c']);
});

test('gives simultaneous new tasks their own ids', async ({ api }) => {
  const tasks = await Promise.all([api.add(), api.add(), api.add()]);
  expect(new Set(tasks.map((task) => task.id)).size).toBe(3);
  expect((await api.list()).total).toBe(3);
});

test('accepts an edit that names the current version', async ({ request, api }) => {
  const task = await api.add();
  const { etag } = (await request.get(`/api/tasks/${task.id}`)).headers();
  const response = await api.patch(task, { title: 'Renamed' }, { 'if-match': etag });
  expect(response.status()).toBe(200);
  expect(response.headers().etag).toBe('"2"');
});

test('refuses to edit or delete on the strength of an old version', async ({ request, api }) => {
  const task = await api.add();
  const headers = { 'if-match': '"1"' };
  await api.edit(task, { title: 'First' });
  await bodyOf(api.patch(task, { title: 'Second' }, headers), 412);
  await bodyOf(request.delete(`/api/tasks/${task.id}`, { headers }), 412);
  expect((await api.read(task)).title).toBe('First');
});

test('lets one of two simultaneous edits of the same version through', async ({ api }) => {
  const task = await api.add();
  const replies = await Promise.all(
    ['Mine', 'Yours'].map((title) => api.patch(task, { title }, { 'if-match': '"1"' })),
  );
  expect(replies.map((reply) => reply.status()).sort()).toEqual([200, 412]);
});
