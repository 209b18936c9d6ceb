import { bodyOf, expect, expectInvalid, test } from '../fixtures.js';

const names = (list) => list.items.map((project) => project.name);

test('lists the active projects by name', async ({ request }) => {
  expect(names(await bodyOf(request.get('/api/projects')))).toEqual(['Mobile app', 'Operations', 'Website']);
});

test('lists archived projects when asked', async ({ request }) => {
  expect(names(await bodyOf(request.get('/api/projects?archived=true')))).toContain('Office move');
});

test('creates a project with a trimmed name', async ({ request, addProject }) => {
  const project = await addProject({ name: '  Launch party ' });
  expect(project).toMatchObject({ name: 'Launch party', description: '', archived: false, openTasks: 0 });
  expect(await bodyOf(request.get(`/api/projects/${project.id}`))).toEqual(project);
});

test('needs a name', async ({ request }) => {
  await expectInvalid(request.post('/api/projects', { data: {} }), 'name');
  await expectInvalid(request.post('/api/projects', { data: { name: ' ' } }), 'name');
});

test('refuses a name that is taken, in any letter case', async ({ request, project }) => {
  await bodyOf(request.post('/api/projects', { data: { name: 'WEBSITE' } }), 409);
  await bodyOf(request.patch(`/api/projects/${project.id}`, { data: { name: 'website' } }), 409);
});

test('edits only the fields that are sent', async ({ request, project }) => {
  await bodyOf(request.patch(`/api/projects/${project.id}`, { data: { description: 'For the autumn' } }));
  const saved = await bodyOf(request.get(`/api/projects/${project.id}`));
  expect(saved).toEqual({ ...project, description: 'For the autumn' });
});

test('counts open tasks', async ({ request, api, project }) => {
  await api.addAll({ status: 'todo' }, { status: 'doing' }, { status: 'done' });
  expect(await bodyOf(request.get(`/api/projects/${project.id}`))).toMatchObject({ openTasks: 2 });
});

test('an archived project takes no new tasks, but its own can be edited', async ({
  request,
  api,
  project,
}) => {
  const task = await api.add();
  await bodyOf(request.patch(`/api/projects/${project.id}`, { data: { archived: true } }));
  await bodyOf(api.post(), 409);
  expect(await api.edit(task, { title: 'Still here' })).toMatchObject({ title: 'Still here' });
});

test('deleting a project deletes its tasks', async ({ request, api, project }) => {
  const task = await api.add();
  await bodyOf(request.delete(`/api/projects/${project.id}`), 204);
  await bodyOf(request.get(`/api/projects/${project.id}`), 404);
  await bodyOf(request.get(`/api/tasks/${task.id}`), 404);
});
