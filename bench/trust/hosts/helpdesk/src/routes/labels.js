import { orderBy, paginate } from '../collections.js';
import { db } from '../db.js';
import { conflict, notFound } from '../errors.js';
import { route } from '../router.js';
import { matching, optional, parse } from '../schema.js';
import { loadEditableTicket, presentTicket, updateTicket } from '../tickets.js';

const MAX_LABELS_PER_TICKET = 3;

const ticketsWith = (label) => db.tickets.where((ticket) => ticket.labelIds.includes(label.id));
const presentLabel = (label) => ({ ...label, ticketCount: ticketsWith(label).length });

route('GET /api/labels', 'agent', ({ query }) => {
  const labels = orderBy(db.labels.all(), (label) => label.name);
  return { json: paginate(labels, query, presentLabel) };
});

route('POST /api/labels', 'agent', ({ body }) => {
  const input = parse(body, {
    name: matching(/^[a-z][a-z0-9-]{1,29}$/, '2 to 30 of a-z, 0-9 and -, starting with a letter'),
    color: optional(matching(/^#[0-9a-f]{6}$/i, 'a color like #1a2b3c'), '#6b7280'),
  });
  if (db.labels.all().some((label) => label.name === input.name)) {
    throw conflict('A label with this name already exists');
  }
  const label = db.labels.insert({ name: input.name, color: input.color.toLowerCase() });
  return { status: 201, json: presentLabel(label) };
});

route('PUT /api/tickets/:id/labels/:labelId', 'agent', ({ user, params }) => {
  const ticket = loadEditableTicket(user, params.id);
  const label = db.labels.get(params.labelId);
  if (!ticket.labelIds.includes(label.id)) {
    if (ticket.labelIds.length >= MAX_LABELS_PER_TICKET) {
      throw conflict(`A ticket can have at most ${MAX_LABELS_PER_TICKET} labels`);
    }
    updateTicket(ticket, { labelIds: [...ticket.labelIds, label.id] });
  }
  return { json: presentTicket(ticket, user) };
});

route('DELETE /api/tickets/:id/labels/:labelId', 'agent', ({ user, params }) => {
  const ticket = loadEditableTicket(user, params.id);
  if (!ticket.labelIds.includes(params.labelId)) throw notFound('Label');
  updateTicket(ticket, { labelIds: ticket.labelIds.filter((id) => id !== params.labelId) });
  return { json: presentTicket(ticket, user) };
});
