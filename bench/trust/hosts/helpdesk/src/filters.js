import { orderBy } from './collections.js';
import { db } from './db.js';
import { id, instant, listOf, numeric, oneOf, optional, text } from './schema.js';
import { PRIORITIES, STATUSES, canSee, dueAt, labelNames } from './tickets.js';

const SORT_KEYS = {
  createdAt: (ticket) => ticket.createdAt,
  updatedAt: (ticket) => ticket.updatedAt,
  priority: (ticket) => PRIORITIES.indexOf(ticket.priority),
  subject: (ticket) => ticket.subject.toLowerCase(),
  dueAt,
};

export const FILTERS = {
  status: optional(listOf(oneOf(STATUSES))),
  priority: optional(listOf(oneOf(PRIORITIES))),
  label: optional(listOf(text(1, 30))),
  assignee: optional((value) => (['me', 'none'].includes(value) ? value : numeric(id)(value))),
  requester: optional(numeric(id)),
  dueBefore: optional(instant),
  sort: optional(oneOf(Object.keys(SORT_KEYS).flatMap((key) => [key, `-${key}`])), '-createdAt'),
};

function matches(ticket, filters, user) {
  const { status, priority, label, assignee, requester, dueBefore } = filters;
  if (status && !status.includes(ticket.status)) return false;
  if (priority && !priority.includes(ticket.priority)) return false;
  if (label && !label.every((name) => labelNames(ticket).includes(name))) return false;
  if (requester && ticket.requesterId !== requester) return false;
  if (dueBefore && dueAt(ticket) >= dueBefore) return false;
  if (assignee === 'none') return ticket.assigneeId === null;
  return !assignee || ticket.assigneeId === (assignee === 'me' ? user.id : assignee);
}

export function findTickets(user, filters) {
  const found = db.tickets.where((row) => canSee(user, row) && matches(row, filters, user));
  return orderBy(found, SORT_KEYS[filters.sort.replace('-', '')], filters.sort.startsWith('-'));
}
