import { badRequest } from './router.js';
import * as check from './validate.js';

const DEFAULT_PAGE_SIZE = 10;
const MAX_PAGE_SIZE = 50;

export function intParam(query, name, min = 1) {
  return query[name] === undefined ? null : check.integer(Number(query[name]), name, min);
}

export function flagParam(query, name) {
  if (query[name] === undefined) return null;
  return check.oneOf(query[name].toLowerCase(), name, ['true', 'false']) === 'true';
}

export function listParam(query, name) {
  const items = (query[name] ?? '').split(',');
  return items.map((item) => item.trim().toLowerCase()).filter(Boolean);
}

export function rangeParams(query) {
  const from = check.optional(query.from, 'from', check.date);
  const to = check.optional(query.to, 'to', check.date);
  if (from && to && from > to) throw badRequest('from must not be after to');
  return { from, to };
}

export const inRange = (date, { from, to }) => (!from || date >= from) && (!to || date <= to);

export function matchesSearch(search, ...fields) {
  if (!search) return true;
  const needle = search.toLowerCase();
  return fields.some((field) => field?.toLowerCase().includes(needle));
}

export const sumBy = (rows, pick) => rows.reduce((total, row) => total + pick(row), 0);

function compare(a, b) {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** Sorts by one of the named `keys`. A leading minus reverses it; ties go to the lower id. */
export function sortRows(rows, sort, keys) {
  const descending = sort.startsWith('-');
  const name = check.oneOf(descending ? sort.slice(1) : sort, 'sort', Object.keys(keys));
  const direction = descending ? -1 : 1;
  return rows.toSorted((a, b) => direction * compare(keys[name](a), keys[name](b)) || a.id - b.id);
}

export function paginate(rows, query) {
  const page = intParam(query, 'page') ?? 1;
  const pageSize = Math.min(intParam(query, 'pageSize') ?? DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const offset = (page - 1) * pageSize;
  return {
    items: rows.slice(offset, offset + pageSize),
    page,
    pageSize,
    total: rows.length,
    totalPages: Math.max(1, Math.ceil(rows.length / pageSize)),
  };
}
