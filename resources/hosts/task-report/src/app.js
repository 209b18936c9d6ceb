import { createCache } from './cache.js';
import { badRequest, HttpError } from './errors.js';
import { json, send } from './http.js';
import { createProjectRepository } from './repositories/projects.js';
import { createTaskRepository } from './repositories/tasks.js';
import { createRouter } from './router.js';
import { addPageRoutes } from './routes/page.js';
import { addProjectRoutes } from './routes/projects.js';
import { addReportRoutes } from './routes/reports.js';
import { addTaskRoutes } from './routes/tasks.js';

const ORIGIN = 'http://localhost';

export function createApp(db) {
  const reportCache = createCache(200);
  const services = {
    db,
    reportCache,
    projects: createProjectRepository(db),
    tasks: createTaskRepository(db),
  };

  const router = createRouter();
  router.get('/health', () => json({ status: 'ok' }));
  addPageRoutes(router);
  addProjectRoutes(router, services);
  addTaskRoutes(router, services);
  addReportRoutes(router, services);

  async function dispatch(request) {
    const url = parseUrl(request.url);
    const { handler, params } = router.match(request.method, url.pathname);
    try {
      return await handler({ request, params, query: Object.fromEntries(url.searchParams) });
    } finally {
      if (request.method !== 'GET') reportCache.clear();
    }
  }

  return async (request, response) => {
    send(response, await dispatch(request).catch(errorReply));
  };
}

function parseUrl(target) {
  if (!URL.canParse(target, ORIGIN)) throw badRequest('The address is malformed');
  return new URL(target, ORIGIN);
}

function errorReply(error) {
  if (error instanceof HttpError) {
    return json({ error: error.message, field: error.field }, error.status);
  }
  console.error(error);
  return json({ error: 'Something went wrong on our side' }, 500);
}
