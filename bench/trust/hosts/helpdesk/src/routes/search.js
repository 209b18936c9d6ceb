import { orderBy, paginate, sumOf } from '../collections.js';
import { FILTERS, findTickets } from '../filters.js';
import { route } from '../router.js';
import { parse, text } from '../schema.js';
import { commentsOn, presentTicket } from '../tickets.js';

function scoreTicket(ticket, words, user) {
  const scores = words.map((word) => {
    const has = (content) => content.toLowerCase().includes(word);
    if (has(ticket.subject)) return 3;
    if (has(ticket.description)) return 2;
    return commentsOn(ticket, user).some((comment) => has(comment.body)) ? 1 : 0;
  });
  return scores.includes(0) ? 0 : sumOf(scores, (score) => score);
}

route('GET /api/search', 'customer', ({ user, query }) => {
  const { q, ...filters } = parse(query, { q: text(2, 100), ...FILTERS });
  const words = [...new Set(q.toLowerCase().split(/\s+/))];
  const hits = findTickets(user, filters)
    .map((ticket) => ({ ...presentTicket(ticket, user), score: scoreTicket(ticket, words, user) }))
    .filter((hit) => hit.score > 0);
  const ordered = query.sort ? hits : orderBy(hits, (hit) => hit.score, true);
  return { json: paginate(ordered, query) };
});
