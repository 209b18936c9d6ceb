import { ROLES } from '../auth.js';
import { orderBy, paginate } from '../collections.js';
import { db } from '../db.js';
import { route } from '../router.js';
import { oneOf, optional, parse } from '../schema.js';

function presentUser({ id, name, email, role, plan, active }) {
  return { id, name, email, role, plan, active };
}

route('GET /api/me', 'customer', ({ user }) => ({ json: presentUser(user) }));

route('GET /api/users', 'agent', ({ query }) => {
  const { role } = parse(query, { role: optional(oneOf(ROLES)) });
  const found = db.users.where((row) => !role || row.role === role);
  const sorted = orderBy(found, (row) => row.name);
  return { json: paginate(sorted, query, presentUser) };
});
