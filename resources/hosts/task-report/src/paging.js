import { numeral, parseQuery } from './validation.js';

const DEFAULT_PAGE_SIZE = 20;
const MAX_PAGE_SIZE = 100;

export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

export function paginate(items, query) {
  const asked = parseQuery(query, { page: numeral, pageSize: numeral });
  const pageSize = clamp(asked.pageSize ?? DEFAULT_PAGE_SIZE, 1, MAX_PAGE_SIZE);
  const pageCount = Math.max(1, Math.ceil(items.length / pageSize));
  const page = clamp(asked.page ?? 1, 1, pageCount);
  const start = (page - 1) * pageSize;

  return {
    items: items.slice(start, start + pageSize),
    page,
    pageSize,
    pageCount,
    total: items.length,
    hasMore: start + pageSize < items.length,
  };
}
