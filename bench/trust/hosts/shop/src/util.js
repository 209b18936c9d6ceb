import { badRequest } from './http.js';
import * as check from './validate.js';

const DEFAULT_PAGE_SIZE = 10;
const MAX_PAGE_SIZE = 50;

export const now = () => new Date().toISOString();
export const dayOf = (timestamp) => timestamp.slice(0, 10);
export const sum = (rows, pick) => rows.reduce((total, row) => total + pick(row), 0);
export const percentOf = (cents, percent) => Math.round((cents * percent) / 100);

/** Lower case without accents, for comparing text. */
export function fold(value) {
  return value.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

export function words(value) {
  return fold(value)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

export const slugify = (value) => words(value).join('-');

/** Splits an amount in proportion to the weights, so that the shares add up exactly. */
export function allocate(amount, weights) {
  let amountLeft = amount;
  let weightLeft = sum(weights, (weight) => weight);
  return weights.map((weight) => {
    const share = weightLeft === 0 ? 0 : Math.round((amountLeft * weight) / weightLeft);
    amountLeft -= share;
    weightLeft -= weight;
    return share;
  });
}

/** Sorts by "field" or "-field"; ties follow the id in the same direction. */
export function sortRows(rows, sort, fields) {
  const descending = sort.startsWith('-');
  const field = check.oneOf(descending ? sort.slice(1) : sort, 'sort', fields);
  return rows.toSorted((a, b) => {
    const left = typeof a[field] === 'string' ? fold(a[field]) : a[field];
    const right = typeof b[field] === 'string' ? fold(b[field]) : b[field];
    let order = a.id - b.id;
    if (left !== right) order = left < right ? -1 : 1;
    return descending ? -order : order;
  });
}

export function paginate(rows, query) {
  const page = check.queryInteger(query, 'page', 1, { min: 1 });
  const requested = check.queryInteger(query, 'limit', DEFAULT_PAGE_SIZE, { min: 1 });
  const limit = Math.min(requested, MAX_PAGE_SIZE);
  const start = (page - 1) * limit;
  return {
    items: rows.slice(start, start + limit),
    page,
    limit,
    total: rows.length,
    pages: Math.max(1, Math.ceil(rows.length / limit)),
  };
}

/** Keeps the rows created between the days ?from and ?to, both included. */
export function withinDates(rows, query) {
  const from = query.from ? check.date(query.from, 'from') : null;
  const to = query.to ? check.date(query.to, 'to') : null;
  if (from && to && from > to) throw badRequest('from must not be after to');
  return rows.filter((row) => {
    const day = dayOf(row.createdAt);
    return (!from || day >= from) && (!to || day <= to);
  });
}
