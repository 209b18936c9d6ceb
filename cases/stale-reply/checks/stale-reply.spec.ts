import { expect, type APIRequestContext } from '@playwright/test';
import { addProject, bodyOf } from './api';
import { test } from './overlap';

interface Summary {
  total: number;
  open: number;
  spentMinutes: number;
  remainingMinutes: number;
}

function reader<Report>(request: APIRequestContext, name: string, params: Record<string, string | number>) {
  return () => bodyOf<Report>(request.get(`/api/reports/${name}`, { params }));
}

test.use({ timezoneId: 'UTC' });

test('a report read before a slow save includes it afterwards', async ({ request, sendSlowly }) => {
  const { project, taskIds } = await addProject(request, { estimateMinutes: 30 });
  const summary = reader<Summary>(request, 'summary', { project });
  expect((await summary()).remainingMinutes).toBe(30);
  await sendSlowly({ method: 'PATCH', path: `/api/tasks/${taskIds[0]}`, data: { estimateMinutes: 50 } });
  expect((await summary()).remainingMinutes).toBe(50);
});

test('a report read after a slow save follows the next change too', async ({ request, sendSlowly }) => {
  const { project, taskIds } = await addProject(request, {});
  const summary = reader<Summary>(request, 'summary', { project });
  await sendSlowly({ method: 'POST', path: '/api/tasks', data: { projectId: project, title: 'Another' } });
  expect((await summary()).total).toBe(2);
  await request.delete(`/api/tasks/${taskIds[0]}`);
  expect((await summary()).total).toBe(1);
});

test("another project's report is available and right during a slow save", async ({ request, overlap }) => {
  const busy = await addProject(request);
  const quiet = await addProject(request, {}, {});
  const summary = reader<Summary>(request, 'summary', { project: quiet.project });
  const data = { projectId: busy.project, title: 'Slow' };
  const [slow, during] = await overlap({ method: 'POST', path: '/api/tasks', data }, summary);
  expect(slow.status).toBe(201);
  expect([during.total, (await summary()).total]).toEqual([2, 2]);
});

test('a slow save that is refused leaves the report as it was', async ({ request, overlap }) => {
  const { project, taskIds } = await addProject(request, { estimateMinutes: 30 });
  const summary = reader<Summary>(request, 'summary', { project });
  const data = { estimateMinutes: 50, title: '' };
  const [slow, during] = await overlap({ method: 'PATCH', path: `/api/tasks/${taskIds[0]}`, data }, summary);
  expect(slow.status).toBe(400);
  expect([during.remainingMinutes, (await summary()).remainingMinutes]).toEqual([30, 30]);
});

test('a task read during a slow save shows it afterwards', async ({ request, overlap }) => {
  const { taskIds } = await addProject(request, {});
  const path = `/api/tasks/${taskIds[0]}`;
  const read = () => bodyOf<{ title: string }>(request.get(path));
  await overlap({ method: 'PATCH', path, data: { title: 'Renamed' } }, read);
  expect((await read()).title).toBe('Renamed');
});

test('a summary read while a task is being finished shows it afterwards', async ({ request, overlap }) => {
  const { project, taskIds } = await addProject(request, {});
  const summary = reader<Summary>(request, 'summary', { project });
  const data = { status: 'done' };
  const [slow] = await overlap({ method: 'PATCH', path: `/api/tasks/${taskIds[0]}`, data }, summary);
  expect(slow.status).toBe(200);
  expect((await summary()).open, 'the finished task is no longer open').toBe(0);
});

test('daily counts read while a task is being created include it afterwards', async ({
  request,
  overlap,
}) => {
  const { project } = await addProject(request);
  const range = { project, from: '2026-01-20', to: '2026-01-20' };
  const daily = reader<{ days: { created: number }[] }>(request, 'daily', range);
  const data = { projectId: project, title: 'Slow', createdAt: '2026-01-20T10:00:00Z' };
  const [slow] = await overlap({ method: 'POST', path: '/api/tasks', data }, daily);
  expect(slow.status).toBe(201);
  expect((await daily()).days[0]?.created, 'the new task is in the daily counts').toBe(1);
});

test('a workload read during a bulk handover shows it afterwards', async ({ request, overlap }) => {
  const { project, taskIds } = await addProject(request, { assignee: 'amara' }, { assignee: 'amara' });
  const workload = reader<{ items: { assignee: string }[] }>(request, 'workload', { project });
  const data = { ids: taskIds, changes: { assignee: 'bjorn' } };
  const [slow] = await overlap({ method: 'POST', path: '/api/tasks/bulk', data }, workload);
  expect(slow.status).toBe(200);
  const people = (await workload()).items.map((item) => item.assignee);
  expect(people.join(', '), 'the workload names the new assignee').toBe('bjorn');
});

test('a summary read while time is being logged includes it afterwards', async ({ request, overlap }) => {
  const { project, taskIds } = await addProject(request, {});
  const summary = reader<Summary>(request, 'summary', { project });
  const path = `/api/tasks/${taskIds[0]}/time`;
  await bodyOf(request.post(path, { data: { minutes: 15 } }));
  const [slow] = await overlap({ method: 'POST', path, data: { minutes: 45 } }, summary);
  expect(slow.status).toBe(200);
  expect((await summary()).spentMinutes, 'the logged time is in the summary').toBe(60);
});

test('the page no longer counts a postponed task as overdue', async ({ page, request, overlap }) => {
  const { project, taskIds } = await addProject(
    request,
    { dueDate: '2026-01-10' },
    { dueDate: '2026-01-12' },
  );
  const summary = reader<Summary>(request, 'summary', { project, today: '2026-01-20' });
  const data = { dueDate: '2026-02-20' };
  const [slow] = await overlap({ method: 'PATCH', path: `/api/tasks/${taskIds[0]}`, data }, summary);
  expect(slow.status).toBe(200);

  await page.clock.setFixedTime('2026-01-20T12:00:00Z');
  await page.goto(`/?project=${project}`);
  const overdue = page.getByRole('status', { name: 'Overdue' }).filter({ hasText: /\d/ });
  expect(Number(await overdue.textContent()), 'the page counts what is overdue now').toBe(1);
});
