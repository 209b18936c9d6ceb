import { bodyOf, expect, expectInvalid, test } from '../fixtures.js';

test.describe('summary', () => {
  test('of an empty project', async ({ api }) => {
    expect(await api.report('summary')).toMatchObject({
      total: 0,
      percentDone: 0,
      overdue: null,
      medianHoursToComplete: null,
    });
  });

  test('counts by status and priority', async ({ api }) => {
    await api.addAll({ priority: 'high' }, { status: 'doing' }, { status: 'done', priority: 'high' });
    expect(await api.report('summary')).toMatchObject({
      total: 3,
      open: 2,
      done: 1,
      percentDone: 33,
      byStatus: { todo: 1, doing: 1, done: 1 },
      openByPriority: { low: 0, normal: 1, high: 1, urgent: 0 },
    });
  });

  test('counts what is overdue and due soon on the given day', async ({ api }) => {
    await api.addAll(
      { dueDate: '2026-01-14' },
      { dueDate: '2026-01-14', status: 'done' },
      { dueDate: '2026-01-15' },
      { dueDate: '2026-01-28' },
      {},
    );
    expect(await api.report('summary', { today: '2026-01-15' })).toMatchObject({ overdue: 1, dueSoon: 1 });
    expect(await api.report('summary', { today: '2026-01-29' })).toMatchObject({ overdue: 3, dueSoon: 0 });
  });

  test('adds up time spent and time left', async ({ api }) => {
    const [task] = await api.addAll({ estimateMinutes: 60 }, { estimateMinutes: 30 }, {});
    await api.logTime(task, 20);
    expect(await api.report('summary')).toMatchObject({ spentMinutes: 20, remainingMinutes: 70 });
  });

  test('gives the median time to complete', async ({ api }) => {
    await api.addAll(
      ...['22:00', '13:00', '15:30'].map((time) => ({ completedAt: `2026-01-12T${time}:00Z` })),
    );
    expect((await api.report('summary')).medianHoursToComplete).toBe(3.5);
  });

  test('covers one project, one person or everything', async ({ request, api }) => {
    await api.addAll({ assignee: 'dana' }, {});
    expect((await api.report('summary')).total).toBe(2);
    expect((await api.report('summary', { assignee: 'dana' })).total).toBe(1);
    expect((await bodyOf(request.get('/api/reports/summary'))).total).toBe(26);
    await bodyOf(request.get('/api/reports/summary?project=999999'), 404);
  });
});

test.describe('freshness', () => {
  test('the summary follows a task from creation to deletion', async ({ request, api }) => {
    expect(await api.report('summary')).toMatchObject({ total: 0 });
    const task = await api.add();
    expect(await api.report('summary')).toMatchObject({ total: 1, done: 0 });
    await api.edit(task, { status: 'done' });
    expect(await api.report('summary')).toMatchObject({ total: 1, done: 1 });
    await bodyOf(request.delete(`/api/tasks/${task.id}`), 204);
    expect(await api.report('summary')).toMatchObject({ total: 0 });
  });

  test('both summaries follow a task that moves', async ({ api, addProject }) => {
    const other = await addProject();
    const task = await api.add();
    const totals = async () => [
      (await api.report('summary')).total,
      (await api.report('summary', { project: other.id })).total,
    ];
    expect(await totals()).toEqual([1, 0]);
    await api.edit(task, { projectId: other.id });
    expect(await totals()).toEqual([0, 1]);
  });

  test('reports follow bulk edits, tags and logged time', async ({ request, api }) => {
    const task = await api.add();
    expect((await api.report('workload')).items).toEqual([]);
    await bodyOf(
      request.post('/api/tasks/bulk', { data: { ids: [task.id], changes: { assignee: 'chen' } } }),
    );
    expect((await api.report('workload')).items).toHaveLength(1);
    expect((await api.report('tags')).items).toEqual([]);
    await api.addTags(task, ['bug']);
    expect((await api.report('tags')).items).toHaveLength(1);
    expect((await api.report('summary')).spentMinutes).toBe(0);
    await api.logTime(task, 15);
    expect((await api.report('summary')).spentMinutes).toBe(15);
  });

  test('the summary is right after a burst of reads and writes', async ({ api }) => {
    await Promise.all([api.add(), api.report('summary'), api.add(), api.report('summary'), api.add()]);
    expect((await api.report('summary')).total).toBe(3);
  });
});

test.describe('daily counts', () => {
  const january = { from: '2026-01-11', to: '2026-01-13' };
  const createAt = (api, ...times) => api.addAll(...times.map((createdAt) => ({ createdAt })));
  const created = async (api, params) => (await api.report('daily', params)).days.map((day) => day.created);

  test('lists every day, with what was created and completed', async ({ api }) => {
    await api.addAll(
      { createdAt: '2026-01-11T09:00:00Z', completedAt: '2026-01-13T09:00:00Z' },
      { createdAt: '2026-01-11T15:00:00Z' },
    );
    expect(await api.report('daily', january)).toEqual({
      timeZone: 'UTC',
      days: [
        { date: '2026-01-11', created: 2, completed: 0 },
        { date: '2026-01-12', created: 0, completed: 0 },
        { date: '2026-01-13', created: 0, completed: 1 },
      ],
    });
  });

  test('starts a day at midnight, and leaves out what is beyond the range', async ({ api }) => {
    await createAt(
      api,
      '2026-01-10T23:59:59Z',
      '2026-01-11T23:59:59Z',
      '2026-01-12T00:00:00Z',
      '2026-01-14T00:00:00Z',
    );
    expect(await created(api, january)).toEqual([1, 1, 0]);
  });

  test('counts local days west and east of Greenwich', async ({ api }) => {
    await createAt(api, '2026-01-12T03:00:00Z', '2026-01-12T12:00:00Z', '2026-01-12T20:00:00Z');
    expect(await created(api, january)).toEqual([0, 3, 0]);
    expect(await created(api, { ...january, tz: 'America/Los_Angeles' })).toEqual([1, 2, 0]);
    expect(await created(api, { ...january, tz: 'Asia/Tokyo' })).toEqual([0, 2, 1]);
  });

  test('counts local days in a half-hour zone', async ({ api }) => {
    await createAt(api, '2026-01-11T18:29:00Z', '2026-01-11T18:31:00Z');
    expect(await created(api, { ...january, tz: 'Asia/Kolkata' })).toEqual([1, 1, 0]);
  });

  test('uses summer time in summer and standard time in winter', async ({ api }) => {
    await createAt(api, '2026-01-11T22:30:00Z', '2025-07-11T22:30:00Z');
    expect(await created(api, { ...january, tz: 'Europe/Paris' })).toEqual([1, 0, 0]);
    expect(await created(api, { from: '2025-07-11', to: '2025-07-13', tz: 'Europe/Paris' })).toEqual([
      0, 1, 0,
    ]);
  });

  test('counts completions by local day too', async ({ api }) => {
    await api.add({ completedAt: '2026-01-13T02:00:00Z' });
    const { days } = await api.report('daily', { ...january, tz: 'America/New_York' });
    expect(days.map((day) => day.completed)).toEqual([0, 1, 0]);
  });

  test('covers a leap year and no more', async ({ api }) => {
    expect((await api.report('daily', { from: '2024-01-01', to: '2024-12-31' })).days).toHaveLength(366);
    await expectInvalid(api.get('/api/reports/daily', { from: '2024-01-01', to: '2025-01-01' }), 'to');
  });

  test('refuses a missing or backward range and an unknown zone', async ({ api }) => {
    await expectInvalid(api.get('/api/reports/daily', { to: '2026-01-13' }), 'from');
    await expectInvalid(api.get('/api/reports/daily', { from: '2026-01-13', to: '2026-01-11' }), 'to');
    await expectInvalid(api.get('/api/reports/daily', { ...january, tz: 'Mars/Base' }), 'tz');
  });
});

test('workload lists open work by person, the busiest first', async ({ api }) => {
  await api.addAll(
    { assignee: 'amara' },
    { assignee: 'amara', status: 'done' },
    { assignee: 'chen', estimateMinutes: 30, dueDate: '2026-01-10' },
    { assignee: 'chen', estimateMinutes: 45 },
    {},
  );
  expect((await api.report('workload', { today: '2026-01-15' })).items).toEqual([
    { assignee: 'chen', open: 2, overdue: 1, remainingMinutes: 75 },
    { assignee: 'amara', open: 1, overdue: 0, remainingMinutes: 0 },
  ]);
});

test('tags are ranked by use, then by name, up to a limit', async ({ api }) => {
  await api.addAll({ tags: ['ios', 'ux'] }, { tags: ['bug', 'ux'] });
  expect((await api.report('tags', { limit: 2 })).items).toEqual([
    { tag: 'ux', count: 2 },
    { tag: 'bug', count: 1 },
  ]);
});
