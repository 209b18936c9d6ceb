import { integer, numeric, optional, parse } from './schema.js';

const PAGING = {
  page: optional(numeric(integer(1, 100000)), 1),
  perPage: optional(numeric(integer(1, 100)), 20),
};

export function paginate(rows, query, present = (row) => row) {
  const { page, perPage } = parse(query, PAGING);
  const start = (page - 1) * perPage;
  return {
    data: rows.slice(start, start + perPage).map(present),
    meta: { page, perPage, total: rows.length, pages: Math.ceil(rows.length / perPage) },
  };
}

/** Returns a sorted copy. Ties go to the lower id, whatever the direction. */
export function orderBy(rows, keyOf, descending = false) {
  return rows.toSorted((a, b) => {
    const [left, right] = [keyOf(a), keyOf(b)];
    if (left === right) return a.id - b.id;
    const order = left < right ? -1 : 1;
    return descending ? -order : order;
  });
}

export const sumOf = (rows, valueOf) => rows.reduce((sum, row) => sum + valueOf(row), 0);
