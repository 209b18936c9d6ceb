import { bodyOf, expect, expectInvalid, test, titles } from '../fixtures.js';

test.describe('paging the sample tasks', () => {
  const list = (request, params) => bodyOf(request.get('/api/tasks', { params }));

  test('gives twenty tasks by default', async ({ request }) => {
    const first = await list(request);
    expect(first).toMatchObject({ page: 1, pageSize: 20, pageCount: 2, total: 24, hasMore: true });
    expect(first.items).toHaveLength(20);
  });

  test('shows each task once across the pages', async ({ request }) => {
    const pages = [];
    for (const page of [1, 2, 3]) pages.push(await list(request, { page, pageSize: 10, sort: 'priority' }));
    expect(pages.map((page) => page.hasMore)).toEqual([true, true, false]);
    expect(pages.flatMap(titles)).toEqual(titles(await list(request, { pageSize: 24, sort: 'priority' })));
  });

  test('brings the page size into range', async ({ request }) => {
    expect((await list(request, { pageSize: 500 })).pageSize).toBe(100);
    expect((await list(request, { pageSize: -5 })).pageSize).toBe(1);
  });

  test('brings the page number into range', async ({ request }) => {
    expect((await list(request, { page: 99 })).page).toBe(2);
    expect((await list(request, { page: -1 })).page).toBe(1);
  });

  test('gives one empty page when nothing matches', async ({ request }) => {
    expect(await list(request, { q: 'zeppelin' })).toMatchObject({
      items: [],
      page: 1,
      pageCount: 1,
      total: 0,
    });
  });

  test('names a parameter that is wrong', async ({ request }) => {
    const wrong = {
      page: 'two',
      sort: 'colour',
      order: 'up',
      status: 'paused',
      dueTo: 'soon',
      tz: 'Mars/Base',
    };
    for (const [name, value] of Object.entries(wrong)) {
      await expectInvalid(request.get('/api/tasks', { params: { [name]: value } }), name);
    }
  });
});

test.describe('sorting', () => {
  test('puts the newest first by default', async ({ api }) => {
    await api.addAll(
      { title: 'middle', createdAt: '2026-01-02T00:00:00Z' },
      { title: 'new', createdAt: '2026-01-03T00:00:00Z' },
      { title: 'old', createdAt: '2026-01-01T00:00:00Z' },
    );
    expect(titles(await api.list())).toEqual(['new', 'middle', 'old']);
    expect(titles(await api.list({ order: 'asc' }))).toEqual(['old', 'middle', 'new']);
  });

  test('ranks priorities, with the later task first in a tie', async ({ api }) => {
    await api.addAll(
      { title: 'high 1', priority: 'high' },
      { title: 'low', priority: 'low' },
      { title: 'urgent', priority: 'urgent' },
      { title: 'high 2', priority: 'high' },
    );
    expect(titles(await api.list({ sort: 'priority' }))).toEqual(['urgent', 'high 2', 'high 1', 'low']);
  });

  test('puts tasks with no due date last in either order', async ({ api }) => {
    await api.addAll(
      { title: 'late', dueDate: '2026-02-01' },
      { title: 'never' },
      { title: 'early', dueDate: '2026-01-15' },
    );
    expect(titles(await api.list({ sort: 'due' }))).toEqual(['early', 'late', 'never']);
    expect(titles(await api.list({ sort: 'due', order: 'desc' }))).toEqual(['late', 'early', 'never']);
  });

  test('orders titles as people do', async ({ api }) => {
    await api.addAll({ title: 'Step 10' }, { title: 'apple' }, { title: 'Step 2' }, { title: 'Banana' });
    expect(titles(await api.list({ sort: 'title' }))).toEqual(['apple', 'Banana', 'Step 2', 'Step 10']);
  });

  test('orders by estimate', async ({ api }) => {
    await api.addAll({ title: 'short', estimateMinutes: 20 }, { title: 'long', estimateMinutes: 100 });
    expect(titles(await api.list({ sort: 'estimate' }))).toEqual(['short', 'long']);
  });
});

test.describe('searching', () => {
  test('ignores letter case and accents', async ({ api }) => {
    await api.addAll({ title: 'Visit the Café' }, { title: 'Something else' });
    expect(titles(await api.list({ q: 'CAFE' }))).toEqual(['Visit the Café']);
  });

  test('needs every word, in the title or the notes', async ({ api }) => {
    await api.addAll({ title: 'Pay invoice', notes: 'From the printer' }, { title: 'Send invoice' });
    expect(titles(await api.list({ q: 'printer invoice' }))).toEqual(['Pay invoice']);
  });

  test('takes wildcard characters literally', async ({ api }) => {
    await api.addAll({ title: 'Save 10%' }, { title: 'Save 100' });
    expect(titles(await api.list({ q: '10%' }))).toEqual(['Save 10%']);
  });

  test('follows a change of title', async ({ api }) => {
    await api.edit(await api.add({ title: 'Draft' }), { title: 'Final' });
    expect(titles(await api.list({ q: 'draft' }))).toEqual([]);
    expect(titles(await api.list({ q: 'final' }))).toEqual(['Final']);
  });
});

test.describe('filtering', () => {
  test('by any of several statuses, and by priority', async ({ api }) => {
    await api.addAll(
      { title: 'a', priority: 'high' },
      { title: 'b', status: 'doing' },
      { title: 'c', status: 'done', priority: 'high' },
    );
    expect(titles(await api.list({ status: 'todo,doing' }))).toEqual(['b', 'a']);
    expect(titles(await api.list({ status: 'todo,doing', priority: 'high' }))).toEqual(['a']);
  });

  test('by assignee, or by having none', async ({ api }) => {
    await api.addAll(
      { title: 'hers', assignee: 'dana' },
      { title: 'his', assignee: 'bjorn' },
      { title: 'free' },
    );
    expect(titles(await api.list({ assignee: 'Dana' }))).toEqual(['hers']);
    expect(titles(await api.list({ assignee: 'none' }))).toEqual(['free']);
  });

  test('by all of several whole tags', async ({ api }) => {
    await api.addAll(
      { title: 'a', tags: ['bug', 'ios'] },
      { title: 'b', tags: ['bug'] },
      { title: 'c', tags: ['debug'] },
    );
    expect(titles(await api.list({ tag: 'bug' }))).toEqual(['b', 'a']);
    expect(titles(await api.list({ tag: 'bug,ios' }))).toEqual(['a']);
  });

  test('by due date, including both ends', async ({ api }) => {
    await api.addAll(...['14', '15', '16', '17'].map((day) => ({ title: day, dueDate: `2026-01-${day}` })));
    expect(titles(await api.list({ dueFrom: '2026-01-15', dueTo: '2026-01-16' }))).toEqual(['16', '15']);
  });

  test('by the local day of creation', async ({ api }) => {
    await api.addAll(
      { title: 'morning', createdAt: '2026-01-12T06:00:00Z' },
      { title: 'evening', createdAt: '2026-01-12T20:00:00Z' },
    );
    const day = (date) => ({ createdFrom: date, createdTo: date });
    expect(titles(await api.list(day('2026-01-12')))).toEqual(['evening', 'morning']);
    expect(titles(await api.list({ ...day('2026-01-12'), tz: 'Asia/Tokyo' }))).toEqual(['morning']);
    expect(titles(await api.list({ ...day('2026-01-13'), tz: 'Asia/Tokyo' }))).toEqual(['evening']);
  });
});
