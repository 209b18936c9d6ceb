import { invalid } from './errors.js';
import { date, integer, listOf, nullable, oneOf, text, timestamp } from './validation.js';

export const STATUSES = ['todo', 'doing', 'done'];
export const PRIORITIES = ['low', 'normal', 'high', 'urgent'];

const MAX_TAGS = 10;

export function tag(value, field) {
  const name = text({ min: 1, max: 30 })(value, field);
  if (name.includes(',')) throw invalid(field, 'must not contain a comma');
  return name.toLowerCase().replace(/\s+/g, '-');
}

export function handle(value, field) {
  return text({ max: 40 })(value, field).replace(/^@/, '').toLowerCase() || null;
}

export const EDITABLE_FIELDS = {
  projectId: integer({ min: 1 }),
  title: text({ min: 1, max: 120 }),
  notes: text({ max: 2000 }),
  status: oneOf(STATUSES),
  priority: oneOf(PRIORITIES),
  assignee: nullable(handle),
  dueDate: nullable(date),
  tags: listOf(tag),
  estimateMinutes: nullable(integer({ max: 60000 })),
  completedAt: nullable(timestamp),
};

export const NEW_TASK_FIELDS = { ...EDITABLE_FIELDS, createdAt: timestamp };

export const isOpen = (task) => task.status !== 'done';

export function newTask(fields) {
  const blank = {
    notes: '',
    status: fields.completedAt ? 'done' : 'todo',
    priority: 'normal',
    assignee: null,
    dueDate: null,
    tags: [],
    estimateMinutes: null,
    spentMinutes: 0,
    createdAt: fields.completedAt ?? new Date().toISOString(),
    completedAt: null,
  };
  return withChanges(blank, fields);
}

/** The task as it is after `changes`, with its tags in order and its completion time matching its status. */
export function withChanges(task, changes) {
  const next = { ...task, ...changes };
  const tags = [...new Set(next.tags)].sort();
  if (tags.length > MAX_TAGS) throw invalid('tags', `must have at most ${MAX_TAGS} entries`);

  if (isOpen(next)) {
    if (changes.completedAt) throw invalid('completedAt', 'is only for tasks that are done');
    return { ...next, tags, completedAt: null };
  }
  if (changes.completedAt && changes.completedAt < next.createdAt) {
    throw invalid('completedAt', 'must not be before createdAt');
  }
  const completedAt = changes.completedAt ?? task.completedAt ?? notBefore(next.createdAt);
  return { ...next, tags, completedAt };
}

function notBefore(earliest) {
  return new Date(Math.max(Date.now(), Date.parse(earliest))).toISOString();
}
