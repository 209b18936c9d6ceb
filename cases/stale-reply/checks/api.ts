import { randomUUID } from 'node:crypto';
import { expect, type APIRequestContext, type APIResponse } from '@playwright/test';

export async function bodyOf<Body>(pending: Promise<APIResponse>): Promise<Body> {
  const response = await pending;
  expect(response.ok(), `${response.url()} answered ${response.status()}`).toBe(true);
  return (await response.json()) as Body;
}

/** Makes a project that no other check uses, with one task for each set of fields. */
export async function addProject(request: APIRequestContext, ...tasks: object[]) {
  const project = await bodyOf<{ id: number }>(
    request.post('/api/projects', { data: { name: randomUUID() } }),
  );
  const taskIds: number[] = [];
  for (const fields of tasks) {
    const data = { projectId: project.id, title: 'A task', createdAt: '2024-01-08T12:00:00Z', ...fields };
    taskIds.push((await bodyOf<{ id: number }>(request.post('/api/tasks', { data }))).id);
  }
  return { project: project.id, taskIds };
}
