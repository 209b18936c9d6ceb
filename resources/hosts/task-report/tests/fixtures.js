import { test as base, expect } from '@playwright/test';

export { expect };

export const titles = (list) => list.items.map((task) => task.title);

/** The body of a reply that must have the given status. */
export async function bodyOf(pending, status = 200) {
  const response = await pending;
  expect(response.status(), `status of ${response.url()}`).toBe(status);
  return status === 204 ? undefined : response.json();
}

export async function expectInvalid(pending, field) {
  expect(await bodyOf(pending, 400)).toMatchObject({ field });
}

export const test = base.extend({
  /** Makes projects that are deleted, with their tasks, when the test ends. */
  addProject: async ({ request }, use, testInfo) => {
    const ids = [];
    await use(async (fields = {}) => {
      const data = { name: `Project ${testInfo.testId.slice(-8)} ${ids.length + 1}`, ...fields };
      const project = await bodyOf(request.post('/api/projects', { data }), 201);
      ids.push(project.id);
      return project;
    });
    for (const id of ids) await request.delete(`/api/projects/${id}`);
  },

  project: async ({ addProject }, use) => {
    await use(await addProject());
  },

  /** The API, confined to a project of the test's own. */
  api: async ({ request, project }, use) => {
    const post = (fields) =>
      request.post('/api/tasks', {
        data: { projectId: project.id, title: 'A task', createdAt: '2026-01-12T12:00:00Z', ...fields },
      });
    const get = (path, params) => request.get(path, { params: { project: project.id, ...params } });
    const add = (fields) => bodyOf(post(fields), 201);
    const patch = (task, data, headers) => request.patch(`/api/tasks/${task.id}`, { data, headers });

    await use({
      get,
      post,
      patch,
      add,
      async addAll(...list) {
        const tasks = [];
        for (const fields of list) tasks.push(await add(fields));
        return tasks;
      },
      edit: (task, data) => bodyOf(patch(task, data)),
      read: (task) => bodyOf(request.get(`/api/tasks/${task.id}`)),
      list: (params) => bodyOf(get('/api/tasks', params)),
      report: (name, params) => bodyOf(get(`/api/reports/${name}`, params)),
      logTime: (task, minutes) => bodyOf(request.post(`/api/tasks/${task.id}/time`, { data: { minutes } })),
      addTags: (task, tags) => bodyOf(request.post(`/api/tasks/${task.id}/tags`, { data: { tags } })),
    });
  },
});
