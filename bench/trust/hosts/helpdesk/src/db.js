import { notFound } from './errors.js';
import * as seed from './seed.js';

let lastStamp = 0;

/** The present time, never the same twice, so that timestamps sort in the order of writes. */
export function stamp() {
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  return new Date(lastStamp).toISOString();
}

function table(name, seedRows) {
  const rows = new Map(seedRows.map((row) => [row.id, row]));
  let lastId = Math.max(0, ...rows.keys());
  return {
    all: () => [...rows.values()],
    where: (predicate) => [...rows.values()].filter(predicate),
    find: (id) => rows.get(id),
    remove: (id) => rows.delete(id),
    get(id) {
      if (!rows.has(id)) throw notFound(name);
      return rows.get(id);
    },
    insert(values) {
      const row = { id: ++lastId, ...values };
      rows.set(row.id, row);
      return row;
    },
  };
}

export const db = {
  users: table('User', seed.users),
  labels: table('Label', seed.labels),
  tickets: table('Ticket', seed.tickets),
  comments: table('Comment', seed.comments),
  timeEntries: table('Time entry', seed.timeEntries),
  views: table('View', seed.views),
};
