import { requireOwner } from '../auth.js';
import { orderBy, paginate } from '../collections.js';
import { db } from '../db.js';
import { conflict, notFound } from '../errors.js';
import { FILTERS, findTickets } from '../filters.js';
import { route } from '../router.js';
import { boolean, optional, parse, text } from '../schema.js';
import { presentTicket } from '../tickets.js';

const canUse = (user, view) => view.shared || view.ownerId === user.id;
const presentView = (view, user) => ({ ...view, ticketCount: findTickets(user, view.filters).length });

function loadView(user, id) {
  const view = db.views.get(id);
  if (!canUse(user, view)) throw notFound('View');
  return view;
}

route('GET /api/views', 'agent', ({ user, query }) => {
  const usable = db.views.where((view) => canUse(user, view));
  const sorted = orderBy(usable, (view) => view.name.toLowerCase());
  return { json: paginate(sorted, query, (view) => presentView(view, user)) };
});

route('POST /api/views', 'agent', ({ user, body }) => {
  const input = parse(body, {
    name: text(1, 60),
    shared: optional(boolean, false),
    filters: (value = {}) => parse(value, FILTERS, 'filters'),
  });
  const own = db.views.where((view) => view.ownerId === user.id);
  if (own.some((view) => view.name.toLowerCase() === input.name.toLowerCase())) {
    throw conflict('You already have a view with this name');
  }
  return { status: 201, json: presentView(db.views.insert({ ...input, ownerId: user.id }), user) };
});

route('GET /api/views/:id/tickets', 'agent', ({ user, params, query }) => {
  const { filters } = loadView(user, params.id);
  const tickets = findTickets(user, parse({ ...filters, ...query }, FILTERS));
  return { json: paginate(tickets, query, (ticket) => presentTicket(ticket, user)) };
});

route('DELETE /api/views/:id', 'agent', ({ user, params }) => {
  const view = loadView(user, params.id);
  requireOwner(user, view.ownerId);
  db.views.remove(view.id);
  return { status: 204 };
});
