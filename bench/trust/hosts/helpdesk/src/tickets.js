import { isStaff } from './auth.js';
import { sumOf } from './collections.js';
import { db, stamp } from './db.js';
import { conflict, notFound } from './errors.js';

const HOUR_MS = 60 * 60 * 1000;
const SLA_HOURS = {
  standard: { low: 120, normal: 72, high: 24, urgent: 8 },
  premium: { low: 72, normal: 24, high: 8, urgent: 2 },
};
const TRANSITIONS = {
  new: ['open', 'closed'],
  open: ['pending', 'resolved'],
  pending: ['open', 'resolved'],
  resolved: ['open', 'closed'],
  closed: [],
};

export const PRIORITIES = ['low', 'normal', 'high', 'urgent'];
export const STATUSES = Object.keys(TRANSITIONS);

export const isActive = (ticket) => !['resolved', 'closed'].includes(ticket.status);
export const canSee = (user, ticket) => isStaff(user) || ticket.requesterId === user.id;
export const timeOn = (ticket) => db.timeEntries.where((entry) => entry.ticketId === ticket.id);
export const minutesOn = (ticket) => sumOf(timeOn(ticket), (entry) => entry.minutes);
export const labelNames = (ticket) => ticket.labelIds.map((id) => db.labels.get(id).name).sort();

export const commentsOn = (ticket, user) =>
  db.comments.where((row) => row.ticketId === ticket.id && (isStaff(user) || !row.internal));

export function dueAt(ticket) {
  const hours = SLA_HOURS[db.users.get(ticket.requesterId).plan][ticket.priority];
  return new Date(Date.parse(ticket.createdAt) + hours * HOUR_MS).toISOString();
}

export function loadTicket(user, id) {
  const ticket = db.tickets.get(id);
  if (!canSee(user, ticket)) throw notFound('Ticket');
  return ticket;
}

export function loadEditableTicket(user, id) {
  const ticket = loadTicket(user, id);
  if (ticket.status === 'closed') throw conflict('A closed ticket cannot be changed');
  return ticket;
}

export const updateTicket = (ticket, changes) => Object.assign(ticket, changes, { updatedAt: stamp() });

export function moveTicket(ticket, status) {
  if (!TRANSITIONS[ticket.status].includes(status)) {
    throw conflict(`A ticket cannot go from ${ticket.status} to ${status}`);
  }
  if (status === 'resolved' && ticket.assigneeId === null) {
    throw conflict('Assign the ticket before resolving it');
  }
  updateTicket(ticket, { status });
  if (status === 'resolved') ticket.resolvedAt = ticket.updatedAt;
  if (status === 'open') ticket.resolvedAt = null;
}

export function presentTicket(ticket, user) {
  return {
    id: ticket.id,
    subject: ticket.subject,
    description: ticket.description,
    status: ticket.status,
    priority: ticket.priority,
    requesterId: ticket.requesterId,
    assigneeId: ticket.assigneeId,
    labels: labelNames(ticket),
    commentCount: commentsOn(ticket, user).length,
    ...(isStaff(user) && { minutesLogged: minutesOn(ticket) }),
    dueAt: dueAt(ticket),
    createdAt: ticket.createdAt,
    updatedAt: ticket.updatedAt,
    resolvedAt: ticket.resolvedAt,
  };
}
