import { requireOwner } from '../auth.js';
import { orderBy, paginate, sumOf } from '../collections.js';
import { db } from '../db.js';
import { conflict, notFound } from '../errors.js';
import { route } from '../router.js';
import { boolean, day, integer, optional, parse, text } from '../schema.js';
import { loadEditableTicket, loadTicket, minutesOn, timeOn } from '../tickets.js';

const MAX_MINUTES_PER_DAY = 12 * 60;

route('GET /api/tickets/:id/time', 'agent', ({ user, params, query }) => {
  const ticket = loadTicket(user, params.id);
  const entries = orderBy(timeOn(ticket), (entry) => entry.date);
  return { json: { ...paginate(entries, query), totalMinutes: minutesOn(ticket) } };
});

route('POST /api/tickets/:id/time', 'agent', ({ user, params, body }) => {
  const ticket = loadEditableTicket(user, params.id);
  const input = parse(body, {
    minutes: integer(1, 480),
    date: day,
    billable: optional(boolean, true),
    note: optional(text(0, 200), ''),
  });
  const sameDay = db.timeEntries.where((row) => row.agentId === user.id && row.date === input.date);
  if (sumOf(sameDay, (row) => row.minutes) + input.minutes > MAX_MINUTES_PER_DAY) {
    throw conflict(`You can log at most ${MAX_MINUTES_PER_DAY} minutes a day`);
  }
  const entry = db.timeEntries.insert({ ticketId: ticket.id, agentId: user.id, ...input });
  return { status: 201, json: entry };
});

route('DELETE /api/tickets/:id/time/:entryId', 'agent', ({ user, params }) => {
  const ticket = loadEditableTicket(user, params.id);
  const entry = db.timeEntries.get(params.entryId);
  if (entry.ticketId !== ticket.id) throw notFound('Time entry');
  requireOwner(user, entry.agentId);
  db.timeEntries.remove(entry.id);
  return { status: 204 };
});
