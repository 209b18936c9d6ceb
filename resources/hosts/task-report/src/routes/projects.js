import { conflict } from '../errors.js';
import { json, noContent, readJson } from '../http.js';
import { boolean, numeral, oneOf, parseBody, parseQuery, text } from '../validation.js';

const FIELDS = {
  name: text({ min: 1, max: 60 }),
  description: text({ max: 500 }),
  archived: boolean,
};

export function addProjectRoutes(router, { db, projects }) {
  const findProject = (params) => projects.get(numeral(params.id, 'id'));

  function requireFreeName(name, ownId) {
    const taken = projects
      .list({ includeArchived: true })
      .some((project) => project.id !== ownId && project.name.toLowerCase() === name.toLowerCase());
    if (taken) throw conflict(`There is already a project called ${name}`);
  }

  router.get('/api/projects', ({ query }) => {
    const { archived } = parseQuery(query, { archived: oneOf(['true', 'false']) });
    return json({ items: projects.list({ includeArchived: archived === 'true' }) });
  });

  router.post('/api/projects', async ({ request }) => {
    const fields = parseBody(await readJson(request), FIELDS, ['name']);
    requireFreeName(fields.name);
    const project = await db.transaction(() => projects.insert(fields));
    return json(project, 201, { location: `/api/projects/${project.id}` });
  });

  router.get('/api/projects/:id', ({ params }) => json(findProject(params)));

  router.patch('/api/projects/:id', async ({ request, params }) => {
    const changes = parseBody(await readJson(request), FIELDS);
    const project = { ...findProject(params), ...changes };
    requireFreeName(project.name, project.id);
    return json(await db.transaction(() => projects.update(project)));
  });

  router.delete('/api/projects/:id', async ({ params }) => {
    const project = findProject(params);
    await db.transaction(() => projects.remove(project.id));
    return noContent();
  });
}
