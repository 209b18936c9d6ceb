import { bodyOf, expect, expectInvalid, test } from '../fixtures.js';

test.describe('creating', () => {
  test('fills in the defaults', async ({ api, project }) => {
    const response = await api.post({ title: 'Water the plants' });
    const task = await bodyOf(response, 201);
    expect(task).toEqual({
      id: expect.any(Number),
      projectId: project.id,
      title: 'Water the plants',
      notes: '',
      status: 'todo',
      priority: 'normal',
      assignee: null,
      dueDate: null,
      tags: [],
      estimateMinutes: null,
      spentMinutes: 0,
      createdAt: '2026-01-12T12:00:00.000Z',
      completedAt: null,
      version: 1,
    });
    expect(response.headers().location).toBe(`/api/tasks/${task.id}`);
  });

  test('stores every field', async ({ api }) => {
    const fields = {
      title: 'Ship it',
      notes: 'After the review',
      status: 'done',
      priority: 'high',
      assignee: 'chen',
      dueDate: '2026-01-20',
      tags: ['release'],
      estimateMinutes: 90,
      createdAt: '2026-01-10T08:00:00.000Z',
      completedAt: '2026-01-11T09:30:00.000Z',
    };
    expect(await api.read(await api.add(fields))).toMatchObject(fields);
  });

  test('tidies the title, the assignee and the tags', async ({ api }) => {
    const task = await api.add({ title: '  Tidy up ', assignee: '@Dana', tags: ['UX', 'help wanted', 'ux'] });
    expect(task).toMatchObject({ title: 'Tidy up', assignee: 'dana', tags: ['help-wanted', 'ux'] });
  });

  test('stores times in UTC', async ({ api }) => {
    const task = await api.add({ createdAt: '2026-01-12T01:00:00+05:30' });
    expect(task.createdAt).toBe('2026-01-11T19:30:00.000Z');
  });

  test('takes a task with a completion time as done', async ({ api }) => {
    expect(await api.add({ completedAt: '2026-01-13T12:00:00Z' })).toMatchObject({ status: 'done' });
  });

  test('allows a title of up to 120 characters', async ({ api }) => {
    await api.add({ title: 'x'.repeat(120) });
    await expectInvalid(api.post({ title: 'x'.repeat(121) }), 'title');
  });

  test('names the field that is wrong', async ({ api }) => {
    const wrong = {
      title: '   ',
      status: 'paused',
      priority: 3,
      dueDate: '2026-02-30',
      tags: 'bug',
      estimateMinutes: -1,
      createdAt: '2026-01-12 12:00',
      completedAt: '2026-01-01T00:00:00Z',
      colour: 'red',
    };
    for (const [field, value] of Object.entries(wrong))
      await expectInvalid(api.post({ [field]: value }), field);
    expect((await api.list()).total).toBe(0);
  });

  test('needs a project that exists', async ({ api }) => {
    await expectInvalid(api.post({ projectId: undefined }), 'projectId');
    await bodyOf(api.post({ projectId: 999999 }), 404);
  });
});

test.describe('editing', () => {
  test('changes only the fields that are sent', async ({ api }) => {
    const task = await api.add({ assignee: 'chen', tags: ['bug'], dueDate: '2026-01-20' });
    const edited = await api.edit(task, { priority: 'urgent' });
    expect(edited).toEqual({ ...task, priority: 'urgent', version: 2 });
    expect(await api.read(task)).toEqual(edited);
  });

  test('clears a field that is set to null', async ({ api }) => {
    const task = await api.add({ assignee: 'chen', dueDate: '2026-01-20', estimateMinutes: 30 });
    const cleared = { assignee: null, dueDate: null, estimateMinutes: null };
    expect(await api.edit(task, cleared)).toMatchObject(cleared);
  });

  test('stamps a task when it is done, and clears the stamp when it is reopened', async ({ api }) => {
    const task = await api.add();
    expect((await api.edit(task, { status: 'done' })).completedAt).toEqual(expect.any(String));
    expect((await api.edit(task, { status: 'doing' })).completedAt).toBeNull();
  });

  test('keeps the completion time through later edits', async ({ api }) => {
    const task = await api.add({ completedAt: '2026-01-13T12:00:00Z' });
    expect((await api.edit(task, { title: 'Renamed' })).completedAt).toBe(task.completedAt);
  });

  test('leaves the task alone when an edit is refused', async ({ api }) => {
    const task = await api.add();
    await expectInvalid(
      api.patch(task, { title: 'New', completedAt: '2026-01-13T12:00:00Z' }),
      'completedAt',
    );
    await expectInvalid(api.patch(task, { createdAt: '2026-01-01T00:00:00Z' }), 'createdAt');
    expect(await api.read(task)).toEqual(task);
  });

  test('moves a task to another project, unless that is archived', async ({ api, addProject }) => {
    const task = await api.add();
    const archived = await addProject({ archived: true });
    const active = await addProject();
    await bodyOf(api.patch(task, { projectId: archived.id }), 409);
    await api.edit(task, { projectId: active.id });
    expect((await api.list()).total).toBe(0);
    expect((await api.list({ project: active.id })).total).toBe(1);
  });

  test('adds and removes tags', async ({ request, api }) => {
    const task = await api.add({ tags: ['ios'] });
    expect((await api.addTags(task, ['Bug', 'ios'])).tags).toEqual(['bug', 'ios']);
    await bodyOf(request.delete(`/api/tasks/${task.id}/tags/IOS`));
    expect((await api.read(task)).tags).toEqual(['bug']);
  });

  test('allows ten tags at most', async ({ request, api }) => {
    const task = await api.add({ tags: [...'abcdefghij'] });
    await expectInvalid(request.post(`/api/tasks/${task.id}/tags`, { data: { tags: ['k'] } }), 'tags');
  });

  test('adds up logged time, and takes corrections', async ({ api }) => {
    const task = await api.add();
    await api.logTime(task, 30);
    expect((await api.logTime(task, 45)).spentMinutes).toBe(75);
    expect((await api.logTime(task, -100)).spentMinutes).toBe(0);
  });

  test('edits several tasks at once', async ({ request, api }) => {
    const [first, second, third] = await api.addAll({}, {}, {});
    const data = { ids: [first.id, third.id], changes: { assignee: 'amara' } };
    expect((await bodyOf(request.post('/api/tasks/bulk', { data }))).items).toHaveLength(2);
    expect((await api.list({ assignee: 'amara' })).total).toBe(2);
    expect(await api.read(second)).toEqual(second);
  });

  test('a bulk edit is all or nothing', async ({ request, api }) => {
    const task = await api.add();
    const data = { ids: [task.id, 999999], changes: { priority: 'low' } };
    await bodyOf(request.post('/api/tasks/bulk', { data }), 404);
    expect(await api.read(task)).toEqual(task);
  });

  test('deletes a task', async ({ request, api }) => {
    const task = await api.add();
    await bodyOf(request.delete(`/api/tasks/${task.id}`), 204);
    await bodyOf(request.get(`/api/tasks/${task.id}`), 404);
    await bodyOf(api.patch(task, { title: 'Too late' }), 404);
  });
});
