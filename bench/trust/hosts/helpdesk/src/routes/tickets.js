import { isStaff } from '../auth.js';
import { paginate } from '../collections.js';
import { db, stamp } from '../db.js';
import { conflict, forbidden, invalid } from '../errors.js';
import { FILTERS, findTickets } from '../filters.js';
import { route } from '../router.js';
import { id, oneOf, optional, parse, text } from '../schema.js';
import {
  PRIORITIES,
  STATUSES,
  commentsOn,
  isActive,
  loadEditableTicket,
  loadTicket,
  moveTicket,
  presentTicket,
  timeOn,
  updateTicket,
} from '../tickets.js';

const subject = text(3, 120);
const description = text(1, 5000);
const priority = oneOf(PRIORITIES);

route('GET /api/tickets', 'customer', ({ user, query }) => {
  const tickets = findTickets(user, parse(query, FILTERS));
  return { json: paginate(tickets, query, (ticket) => presentTicket(ticket, user)) };
});

route('POST /api/tickets', 'customer', ({ user, body }) => {
  const input = parse(body, {
    subject,
    description,
    priority: optional(priority, 'normal'),
    requesterId: isStaff(user) ? id : optional(id, user.id),
  });
  if (!isStaff(user)) {
    if (input.requesterId !== user.id) throw forbidden('You can only open your own tickets');
    if (input.priority === 'urgent' && user.plan !== 'premium') {
      throw forbidden('Urgent tickets need the premium plan');
    }
  }
  if (db.users.find(input.requesterId)?.role !== 'customer') {
    throw invalid({ requesterId: 'must be a customer' });
  }
  const now = stamp();
  const ticket = db.tickets.insert({
    ...input,
    status: 'new',
    assigneeId: null,
    labelIds: [],
    createdAt: now,
    updatedAt: now,
    resolvedAt: null,
  });
  return { status: 201, json: presentTicket(ticket, user) };
});

route('GET /api/tickets/:id', 'customer', ({ user, params }) => ({
  json: presentTicket(loadTicket(user, params.id), user),
}));

route('PATCH /api/tickets/:id', 'customer', ({ user, params, body }) => {
  const ticket = loadEditableTicket(user, params.id);
  const changes = parse(body, {
    subject: optional(subject),
    description: optional(description),
    priority: optional(priority),
  });
  if (Object.keys(changes).length === 0) throw invalid({ body: 'has nothing to change' });
  if (!isStaff(user)) {
    if (changes.priority) throw forbidden('Only staff can change the priority');
    if (ticket.status !== 'new') throw conflict('Work has started; add a comment instead');
  }
  return { json: presentTicket(updateTicket(ticket, changes), user) };
});

route('DELETE /api/tickets/:id', 'admin', ({ user, params }) => {
  const ticket = loadTicket(user, params.id);
  if (timeOn(ticket).length > 0) throw conflict('A ticket with logged time cannot be deleted');
  for (const comment of commentsOn(ticket, user)) db.comments.remove(comment.id);
  db.tickets.remove(ticket.id);
  return { status: 204 };
});

route('POST /api/tickets/:id/status', 'customer', ({ user, params, body }) => {
  const ticket = loadEditableTicket(user, params.id);
  const { status } = parse(body, { status: oneOf(STATUSES) });
  const reopening = ticket.status === 'resolved' && status === 'open';
  if (!isStaff(user) && status !== 'closed' && !reopening) {
    throw forbidden('Customers can only close or reopen a ticket');
  }
  moveTicket(ticket, status);
  return { json: presentTicket(ticket, user) };
});

route('PUT /api/tickets/:id/assignee', 'agent', ({ user, params, body }) => {
  const ticket = loadEditableTicket(user, params.id);
  if (!isActive(ticket)) throw conflict('Reopen the ticket before reassigning it');
  const { assigneeId } = parse(body, { assigneeId: (value) => (value === null ? null : id(value)) });
  if (assigneeId !== null) {
    const assignee = db.users.find(assigneeId);
    if (!assignee?.active || !isStaff(assignee)) {
      throw invalid({ assigneeId: 'must be an active agent or admin' });
    }
    if (ticket.status === 'new') moveTicket(ticket, 'open');
  }
  return { json: presentTicket(updateTicket(ticket, { assigneeId }), user) };
});
