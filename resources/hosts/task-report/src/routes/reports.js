import { countDays } from '../calendar.js';
import { invalid } from '../errors.js';
import { json } from '../http.js';
import { clamp } from '../paging.js';
import { dailyCounts, popularTags, summarize, workload } from '../reports.js';
import { handle } from '../task.js';
import { date, numeral, parseQuery, timeZone } from '../validation.js';

const MAX_DAYS = 366;
const MAX_TAGS = 50;
const SCOPE = { project: numeral, assignee: handle };

export function addReportRoutes(router, { projects, reportCache, tasks }) {
  function tasksIn({ project, assignee }) {
    if (project !== undefined) projects.get(project);
    return tasks.list({ projectId: project, assignee: assignee === 'none' ? null : assignee });
  }

  function report(name, options, build) {
    const key = JSON.stringify([name, options]);
    return json(reportCache.remember(key, () => build(tasksIn(options))));
  }

  router.get('/api/reports/summary', ({ query }) => {
    const options = parseQuery(query, { ...SCOPE, today: date });
    return report('summary', options, (found) => summarize(found, options.today));
  });

  router.get('/api/reports/daily', ({ query }) => {
    const options = parseQuery(query, { ...SCOPE, from: date, to: date, tz: timeZone }, ['from', 'to']);
    const { from, to, tz = 'UTC' } = options;
    if (to < from) throw invalid('to', 'must not be before from');
    if (countDays(from, to) > MAX_DAYS) throw invalid('to', `must make a range of at most ${MAX_DAYS} days`);
    return report('daily', options, (found) => ({ timeZone: tz, days: dailyCounts(found, from, to, tz) }));
  });

  router.get('/api/reports/workload', ({ query }) => {
    const options = parseQuery(query, { ...SCOPE, today: date });
    return report('workload', options, (found) => ({ items: workload(found, options.today) }));
  });

  router.get('/api/reports/tags', ({ query }) => {
    const options = parseQuery(query, { ...SCOPE, limit: numeral });
    const limit = clamp(options.limit ?? 10, 1, MAX_TAGS);
    return report('tags', options, (found) => ({ items: popularTags(found, limit) }));
  });
}
