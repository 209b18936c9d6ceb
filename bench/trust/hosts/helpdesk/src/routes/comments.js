import { isStaff } from '../auth.js';
import { paginate } from '../collections.js';
import { db, stamp } from '../db.js';
import { forbidden } from '../errors.js';
import { route } from '../router.js';
import { boolean, optional, parse, text } from '../schema.js';
import { commentsOn, loadEditableTicket, loadTicket, moveTicket, updateTicket } from '../tickets.js';

const presentComment = (row) => ({ ...row, authorName: db.users.get(row.authorId).name });

route('GET /api/tickets/:id/comments', 'customer', ({ user, params, query }) => ({
  json: paginate(commentsOn(loadTicket(user, params.id), user), query, presentComment),
}));

route('POST /api/tickets/:id/comments', 'customer', ({ user, params, body }) => {
  const ticket = loadEditableTicket(user, params.id);
  const input = parse(body, { body: text(1, 5000), internal: optional(boolean, false) });
  if (input.internal && !isStaff(user)) throw forbidden('Only staff can write internal notes');
  const comment = db.comments.insert({
    ticketId: ticket.id,
    authorId: user.id,
    ...input,
    createdAt: stamp(),
  });
  const opensFrom = isStaff(user) ? ['new'] : ['pending', 'resolved'];
  if (!input.internal && opensFrom.includes(ticket.status)) moveTicket(ticket, 'open');
  else updateTicket(ticket, {});
  return { status: 201, json: presentComment(comment) };
});
