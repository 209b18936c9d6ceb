import { tasksToCsv } from '../csv.js';
import { conflict, HttpError } from '../errors.js';
import { json, noContent, readJson } from '../http.js';
import { paginate } from '../paging.js';
import { parseFilter, parseOrder } from '../task-query.js';
import { EDITABLE_FIELDS, NEW_TASK_FIELDS, newTask, tag, withChanges } from '../task.js';
import { integer, listOf, numeral, objectOf, parseBody, parseQuery, timeZone } from '../validation.js';

const BULK_FIELDS = {
  ids: listOf(integer({ min: 1 }), { min: 1, max: 50 }),
  changes: objectOf(EDITABLE_FIELDS),
};

const etagOf = (task) => `"${task.version}"`;
const taskReply = (task, status = 200, headers = {}) =>
  json(task, status, { etag: etagOf(task), ...headers });

export function addTaskRoutes(router, { db, projects, tasks }) {
  const findTask = (params) => tasks.get(numeral(params.id, 'id'));
  const search = (query) => tasks.list(parseFilter(query)).sort(parseOrder(query));

  function requireActiveProject(id) {
    const project = projects.get(id);
    if (project.archived) throw conflict(`${project.name} is archived and takes no new tasks`);
  }

  function change(task, changes) {
    const next = withChanges(task, changes);
    if (next.projectId !== task.projectId) requireActiveProject(next.projectId);
    return tasks.update(next);
  }

  async function edit({ request, params }, changesFor) {
    const body = await readJson(request);
    const task = findTask(params);
    requireVersion(request, task);
    const changes = changesFor(body, task);
    return taskReply(await db.transaction(() => change(task, changes)));
  }

  router.get('/api/tasks', ({ query }) => json(paginate(search(query), query)));

  router.get('/api/tasks.csv', ({ query }) => {
    const { tz } = parseQuery(query, { tz: timeZone });
    return {
      headers: {
        'content-type': 'text/csv; charset=utf-8',
        'content-disposition': 'attachment; filename="tasks.csv"',
      },
      body: tasksToCsv(search(query), projects.list({ includeArchived: true }), tz),
    };
  });

  router.post('/api/tasks', async ({ request }) => {
    const fields = parseBody(await readJson(request), NEW_TASK_FIELDS, ['projectId', 'title']);
    requireActiveProject(fields.projectId);
    const task = await db.transaction(() => tasks.insert(newTask(fields)));
    return taskReply(task, 201, { location: `/api/tasks/${task.id}` });
  });

  router.post('/api/tasks/bulk', async ({ request }) => {
    const { ids, changes } = parseBody(await readJson(request), BULK_FIELDS, ['ids', 'changes']);
    const items = await db.transaction(() => ids.map((id) => change(tasks.get(id), changes)));
    return json({ items });
  });

  router.get('/api/tasks/:id', ({ params }) => taskReply(findTask(params)));

  router.patch('/api/tasks/:id', (context) => edit(context, (body) => parseBody(body, EDITABLE_FIELDS)));

  router.post('/api/tasks/:id/tags', (context) =>
    edit(context, (body, task) => {
      const { tags } = parseBody(body, { tags: listOf(tag, { min: 1 }) }, ['tags']);
      return { tags: [...task.tags, ...tags] };
    }),
  );

  router.delete('/api/tasks/:id/tags/:tag', (context) => {
    const unwanted = tag(context.params.tag, 'tag');
    return edit(context, (_, task) => ({ tags: task.tags.filter((name) => name !== unwanted) }));
  });

  router.post('/api/tasks/:id/time', (context) =>
    edit(context, (body, task) => {
      const { minutes } = parseBody(body, { minutes: integer({ min: -1440, max: 1440 }) }, ['minutes']);
      return { spentMinutes: Math.max(0, task.spentMinutes + minutes) };
    }),
  );

  router.delete('/api/tasks/:id', async ({ request, params }) => {
    const task = findTask(params);
    requireVersion(request, task);
    await db.transaction(() => tasks.remove(task.id));
    return noContent();
  });
}

function requireVersion(request, task) {
  const accepted = (request.headers['if-match'] ?? '*').split(',').map((etag) => etag.trim());
  if (!accepted.includes('*') && !accepted.includes(etagOf(task))) {
    throw new HttpError(412, 'The task has changed since you loaded it');
  }
}
