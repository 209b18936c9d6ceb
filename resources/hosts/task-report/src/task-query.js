import { addDays } from './calendar.js';
import { invalid } from './errors.js';
import { handle, PRIORITIES, STATUSES, tag } from './task.js';
import { compareText, searchTerms } from './text.js';
import { startOfDay } from './time-zones.js';
import { commaSeparated, date, numeral, oneOf, parseQuery, text, timeZone } from './validation.js';

const FILTERS = {
  project: numeral,
  q: text(),
  status: commaSeparated(oneOf(STATUSES)),
  priority: commaSeparated(oneOf(PRIORITIES)),
  assignee: handle,
  tag: commaSeparated(tag),
  dueFrom: date,
  dueTo: date,
  createdFrom: date,
  createdTo: date,
  tz: timeZone,
};

const subtract = (a, b) => a - b;

const SORTS = {
  created: { key: (task) => Date.parse(task.createdAt), compare: subtract },
  due: { key: (task) => task.dueDate, compare: compareText },
  priority: { key: (task) => PRIORITIES.indexOf(task.priority), compare: subtract },
  title: { key: (task) => task.title, compare: compareText },
  estimate: { key: (task) => task.estimateMinutes, compare: subtract },
};

export function parseFilter(query) {
  const filter = parseQuery(query, FILTERS);
  if (filter.dueFrom > filter.dueTo) throw invalid('dueTo', 'must not be before dueFrom');
  if (filter.createdFrom > filter.createdTo) throw invalid('createdTo', 'must not be before createdFrom');

  return {
    projectId: filter.project,
    terms: searchTerms(filter.q ?? ''),
    statuses: filter.status,
    priorities: filter.priority,
    assignee: filter.assignee === 'none' ? null : filter.assignee,
    tags: filter.tag,
    dueFrom: filter.dueFrom,
    dueTo: filter.dueTo,
    createdSince: filter.createdFrom && startOfDay(filter.createdFrom, filter.tz),
    createdBefore: filter.createdTo && startOfDay(addDays(filter.createdTo, 1), filter.tz),
  };
}

export function parseOrder(query) {
  const { sort = 'created', order } = parseQuery(query, {
    sort: oneOf(Object.keys(SORTS)),
    order: oneOf(['asc', 'desc']),
  });
  const usualOrder = sort === 'created' || sort === 'priority' ? 'desc' : 'asc';
  const compare = compareBy(SORTS[sort], order ?? usualOrder);
  return (a, b) => compare(a, b) || b.id - a.id;
}

function compareBy({ key, compare }, order = 'asc') {
  const direction = order === 'desc' ? -1 : 1;
  return (a, b) => {
    const [left, right] = [key(a), key(b)];
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    return direction * compare(left, right);
  };
}
