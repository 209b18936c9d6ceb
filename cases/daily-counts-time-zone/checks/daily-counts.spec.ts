import { expect, test, type APIRequestContext } from '@playwright/test';
import { addProject, bodyOf } from './api';

interface Day {
  date: string;
  created: number;
  completed: number;
}

interface Range {
  from: string;
  to: string;
  tz?: string;
}

const createdAt = (...times: string[]) => times.map((time) => ({ createdAt: time }));
const counts = (days: Day[], field: 'created' | 'completed') =>
  `[${days.map((day) => day[field]).join(', ')}]`;

async function daily(request: APIRequestContext, range: Range, tasks: object[]) {
  const { project } = await addProject(request, ...tasks);
  const report = await bodyOf<{ days: Day[] }>(
    request.get('/api/reports/daily', { params: { project, ...range } }),
  );
  return report.days;
}

test('counts days in UTC on a weekend when other zones change their clocks', async ({ request }) => {
  const tasks = createdAt('2025-11-02T23:59:59Z', '2025-11-03T00:00:00Z', '2025-11-03T23:30:00Z');
  const days = await daily(request, { from: '2025-11-01', to: '2025-11-03' }, tasks);
  expect(counts(days, 'created')).toBe('[0, 1, 2]');
});

test('counts days in Phoenix, which never changes its clocks', async ({ request }) => {
  const tasks = createdAt(
    '2026-03-09T23:30:00-07:00',
    '2026-03-09T23:45:00-07:00',
    '2026-03-10T00:30:00-07:00',
  );
  const days = await daily(request, { from: '2026-03-07', to: '2026-03-10', tz: 'America/Phoenix' }, tasks);
  expect(counts(days, 'created')).toBe('[0, 0, 2, 1]');
});

test('counts days in Kathmandu, whose offset is not a whole hour', async ({ request }) => {
  const tasks = createdAt('2026-03-29T23:59:59+05:45', '2026-03-30T00:00:00+05:45');
  const days = await daily(request, { from: '2026-03-28', to: '2026-03-30', tz: 'Asia/Kathmandu' }, tasks);
  expect(counts(days, 'created')).toBe('[0, 1, 1]');
});

test('counts the days just before Berlin changes its clocks', async ({ request }) => {
  const tasks = createdAt(
    '2026-03-27T00:00:00+01:00',
    '2026-03-28T23:30:00+01:00',
    '2026-03-29T00:30:00+01:00',
  );
  const days = await daily(request, { from: '2026-03-26', to: '2026-03-28', tz: 'Europe/Berlin' }, tasks);
  expect(counts(days, 'created')).toBe('[0, 1, 1]');
});

test('counts the days just after Berlin changes its clocks', async ({ request }) => {
  const tasks = createdAt(
    '2026-03-29T23:30:00+02:00',
    '2026-03-30T00:00:00+02:00',
    '2026-04-01T00:30:00+02:00',
  );
  const days = await daily(request, { from: '2026-03-30', to: '2026-04-01', tz: 'Europe/Berlin' }, tasks);
  expect(counts(days, 'created')).toBe('[1, 0, 1]');
});

test('lists each date once, with its midday task, across a change of clocks', async ({ request }) => {
  const tasks = createdAt('2025-10-25T12:00:00+01:00', '2025-10-26T12:00:00Z', '2025-10-27T12:00:00Z');
  const days = await daily(request, { from: '2025-10-25', to: '2025-10-27', tz: 'Europe/London' }, tasks);
  expect(days).toEqual([
    { date: '2025-10-25', created: 1, completed: 0 },
    { date: '2025-10-26', created: 1, completed: 0 },
    { date: '2025-10-27', created: 1, completed: 0 },
  ]);
});

test('counts a task just after midnight in Los Angeles, once the clocks have gone forward', async ({
  request,
}) => {
  const range = { from: '2026-03-06', to: '2026-03-11', tz: 'America/Los_Angeles' };
  const days = await daily(request, range, createdAt('2026-03-10T00:30:00-07:00'));
  expect(counts(days, 'created'), 'the task falls on 10 March').toBe('[0, 0, 0, 0, 1, 0]');
});

test('follows summer time through a whole year in Berlin', async ({ request }) => {
  const tasks = createdAt(
    '2025-02-10T23:30:00+01:00',
    '2025-07-15T00:30:00+02:00',
    '2025-12-01T23:30:00+01:00',
  );
  const days = await daily(request, { from: '2025-01-01', to: '2025-12-31', tz: 'Europe/Berlin' }, tasks);
  const busy = days.filter((day) => day.created > 0).map((day) => day.date);
  expect(busy.join(', '), 'tasks fall on their Berlin dates').toBe('2025-02-10, 2025-07-15, 2025-12-01');
});

test('gives New York a 25-hour day in autumn', async ({ request }) => {
  const tasks = [{ completedAt: '2025-11-02T00:30:00-04:00' }, { completedAt: '2025-11-02T23:30:00-05:00' }];
  const days = await daily(request, { from: '2025-11-01', to: '2025-11-03', tz: 'America/New_York' }, tasks);
  expect(counts(days, 'completed'), 'both ends of the long day count towards it').toBe('[0, 2, 0]');
});

test('ends the short day on Lord Howe Island half an hour early', async ({ request }) => {
  const tasks = createdAt('2025-10-05T23:45:00+11:00', '2025-10-06T00:15:00+11:00');
  const days = await daily(
    request,
    { from: '2025-10-04', to: '2025-10-06', tz: 'Australia/Lord_Howe' },
    tasks,
  );
  expect(counts(days, 'created'), 'the short day ends at local midnight').toBe('[0, 1, 1]');
});
