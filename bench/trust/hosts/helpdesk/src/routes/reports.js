import { isStaff } from '../auth.js';
import { orderBy, sumOf } from '../collections.js';
import { db } from '../db.js';
import { invalid } from '../errors.js';
import { FILTERS, findTickets } from '../filters.js';
import { route } from '../router.js';
import { day, instant, optional, parse } from '../schema.js';
import { PRIORITIES, dueAt, isActive, labelNames, minutesOn } from '../tickets.js';

const BILLING_STEP_MINUTES = 15;
const CSV_COLUMNS = {
  id: (ticket) => ticket.id,
  subject: (ticket) => ticket.subject,
  status: (ticket) => ticket.status,
  priority: (ticket) => ticket.priority,
  requester: (ticket) => db.users.get(ticket.requesterId).email,
  assignee: (ticket) => db.users.find(ticket.assigneeId)?.email ?? '',
  labels: (ticket) => labelNames(ticket).join(';'),
  minutes: minutesOn,
  created_at: (ticket) => ticket.createdAt,
};

function csvCell(value) {
  // The apostrophe keeps a spreadsheet from reading the cell as a formula.
  const cell = String(value).replace(/^[=+\-@]/, "'$&");
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

const billedMinutes = (entry) =>
  entry.billable ? Math.ceil(entry.minutes / BILLING_STEP_MINUTES) * BILLING_STEP_MINUTES : 0;

route('GET /api/export/tickets', 'agent', ({ user, query }) => {
  const rows = findTickets(user, parse(query, FILTERS)).map((ticket) =>
    Object.values(CSV_COLUMNS).map((read) => csvCell(read(ticket))),
  );
  return {
    headers: {
      'content-type': 'text/csv; charset=utf-8',
      'content-disposition': 'attachment; filename="tickets.csv"',
    },
    text: [Object.keys(CSV_COLUMNS), ...rows].map((row) => `${row.join(',')}\r\n`).join(''),
  };
});

route('GET /api/reports/workload', 'agent', () => {
  const active = db.tickets.where(isActive);
  const agents = db.users
    .where((user) => user.active && isStaff(user))
    .map(({ id, name }) => {
      const own = active.filter((ticket) => ticket.assigneeId === id);
      const urgent = own.filter((ticket) => ticket.priority === 'urgent').length;
      return { id, name, active: own.length, urgent };
    });
  const unassigned = active.filter((ticket) => ticket.assigneeId === null).length;
  return { json: { agents: orderBy(agents, (agent) => agent.active, true), unassigned } };
});

route('GET /api/reports/sla', 'agent', ({ query }) => {
  const { asOf } = parse(query, { asOf: instant });
  const priorities = PRIORITIES.toReversed().map((priority) => {
    const counts = { met: 0, breached: 0, running: 0 };
    for (const ticket of db.tickets.where((row) => row.priority === priority)) {
      const withdrawn = ticket.status === 'closed' && ticket.resolvedAt === null;
      if (withdrawn || ticket.createdAt > asOf) continue;
      const resolved = ticket.resolvedAt !== null && ticket.resolvedAt <= asOf;
      if ((resolved ? ticket.resolvedAt : asOf) > dueAt(ticket)) counts.breached += 1;
      else counts[resolved ? 'met' : 'running'] += 1;
    }
    const decided = counts.met + counts.breached;
    const metPercent = decided === 0 ? null : Math.round((counts.met * 100) / decided);
    return { priority, ...counts, metPercent };
  });
  return { json: { asOf, priorities } };
});

route('GET /api/reports/time', 'admin', ({ query }) => {
  const { from, to } = parse(query, { from: optional(day), to: optional(day) });
  if (from && to && from > to) throw invalid({ to: 'must not be before from' });
  const entries = db.timeEntries.where(({ date }) => (!from || date >= from) && (!to || date <= to));
  const totals = (rows) => ({
    minutes: sumOf(rows, (entry) => entry.minutes),
    billedMinutes: sumOf(rows, billedMinutes),
  });
  const agents = db.users
    .where(isStaff)
    .map(({ id, name }) => ({ id, name, ...totals(entries.filter((row) => row.agentId === id)) }))
    .filter((agent) => agent.minutes > 0);
  return { json: { agents: orderBy(agents, (agent) => agent.minutes, true), ...totals(entries) } };
});
