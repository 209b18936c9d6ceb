import { expect, type APIRequestContext } from '@playwright/test';
import { addProject, bodyOf } from './api';
import { test } from './overlap';

interface Task {
  title: string;
  notes: string;
  status: string;
  priority: string;
  assignee: string;
  tags: string[];
  spentMinutes: number;
  version: number;
}

async function addTask(request: APIRequestContext, fields: object = {}) {
  const { taskIds } = await addProject(request, fields);
  const path = `/api/tasks/${taskIds[0]}`;
  return {
    id: taskIds[0],
    path,
    read: () => bodyOf<Task>(request.get(path)),
    edit: (data: object) => bodyOf<Task>(request.patch(path, { data })),
  };
}

test('keeps a slow edit that nothing overlaps', async ({ request, sendSlowly }) => {
  const task = await addTask(request, { notes: 'Untouched' });
  const reply = await sendSlowly({ method: 'PATCH', path: task.path, data: { title: 'Slow' } });
  expect(reply.status).toBe(200);
  expect(await task.read()).toMatchObject({ title: 'Slow', notes: 'Untouched', version: 2 });
});

test('keeps edits made just before and just after a slow one', async ({ request, sendSlowly }) => {
  const task = await addTask(request);
  await task.edit({ notes: 'Before' });
  await sendSlowly({ method: 'PATCH', path: task.path, data: { title: 'Slow' } });
  await task.edit({ status: 'doing' });
  expect(await task.read()).toMatchObject({ notes: 'Before', title: 'Slow', status: 'doing', version: 4 });
});

test('keeps overlapping edits to different tasks', async ({ request, overlap }) => {
  const first = await addTask(request);
  const second = await addTask(request);
  const [slow] = await overlap({ method: 'PATCH', path: first.path, data: { title: 'Slow' } }, () =>
    second.edit({ title: 'Quick' }),
  );
  expect(slow.status).toBe(200);
  expect([(await first.read()).title, (await second.read()).title]).toEqual(['Slow', 'Quick']);
});

test('accepts two overlapping edits to one field, and keeps the one saved last', async ({
  request,
  overlap,
}) => {
  const task = await addTask(request);
  const [slow, quick] = await overlap({ method: 'PATCH', path: task.path, data: { title: 'Slow' } }, () =>
    task.edit({ title: 'Quick' }),
  );
  expect(slow.status).toBe(200);
  const savedLast = (JSON.parse(slow.body) as Task).version > quick.version ? 'Slow' : 'Quick';
  expect(await task.read()).toMatchObject({ title: savedLast, version: 3 });
});

test('refuses a slow edit whose version was already old', async ({ request, sendSlowly }) => {
  const task = await addTask(request);
  await task.edit({ title: 'Newer' });
  const headers = { 'if-match': '"1"' };
  const reply = await sendSlowly({ method: 'PATCH', path: task.path, data: { title: 'Older' }, headers });
  expect(reply.status).toBe(412);
  expect((await task.read()).title).toBe('Newer');
});

test('keeps a priority raised during a slow assignment', async ({ request, overlap }) => {
  const task = await addTask(request, { priority: 'normal' });
  const [slow] = await overlap({ method: 'PATCH', path: task.path, data: { assignee: 'chen' } }, () =>
    task.edit({ priority: 'urgent' }),
  );
  expect(slow.status).toBe(200);
  const { assignee, priority } = await task.read();
  expect([assignee, priority].join(', '), 'both changes are kept').toBe('chen, urgent');
});

test('keeps a single edit and a bulk edit made during a slow rename', async ({ request, overlap }) => {
  const task = await addTask(request, { notes: 'old notes' });
  const bulk = { ids: [task.id], changes: { status: 'doing' } };
  const [slow] = await overlap({ method: 'PATCH', path: task.path, data: { title: 'new title' } }, () =>
    Promise.all([task.edit({ notes: 'new notes' }), bodyOf(request.post('/api/tasks/bulk', { data: bulk }))]),
  );
  expect(slow.status).toBe(200);
  const { title, notes, status } = await task.read();
  expect([title, notes, status].join(', '), 'every acknowledged field is kept').toBe(
    'new title, new notes, doing',
  );
});

test('adds up time that two people log at once', async ({ request, overlap }) => {
  const task = await addTask(request);
  const path = `${task.path}/time`;
  const [slow] = await overlap({ method: 'POST', path, data: { minutes: 25 } }, () =>
    bodyOf(request.post(path, { data: { minutes: 40 } })),
  );
  expect(slow.status).toBe(200);
  expect((await task.read()).spentMinutes, 'both amounts of time are counted').toBe(65);
});

test('does not bring back a tag removed while another was being added', async ({ request, overlap }) => {
  const task = await addTask(request, { tags: ['blocked'] });
  const path = `${task.path}/tags`;
  const [slow] = await overlap({ method: 'POST', path, data: { tags: ['review'] } }, () =>
    bodyOf(request.delete(`${path}/blocked`)),
  );
  expect(slow.status).toBe(200);
  expect((await task.read()).tags.join(', '), 'the removed tag stays removed').toBe('review');
});

test('lets only one of two overlapping edits of the same version through', async ({ request, overlap }) => {
  const task = await addTask(request);
  const headers = { 'if-match': '"1"' };
  const [slow, quick] = await overlap(
    { method: 'PATCH', path: task.path, data: { notes: 'Slow' }, headers },
    () => request.patch(task.path, { data: { notes: 'Quick' }, headers }),
  );
  const statuses = [slow.status, quick.status()].sort((a, b) => a - b);
  expect(statuses.join(', '), 'one conditional edit is refused').toBe('200, 412');
  expect((await task.read()).notes).toBe(quick.ok() ? 'Quick' : 'Slow');
});
