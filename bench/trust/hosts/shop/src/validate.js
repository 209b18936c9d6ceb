import { badRequest } from './http.js';

export function text(value, field, { min = 1, max = 120 } = {}) {
  if (typeof value !== 'string') throw badRequest(`${field} must be text`);
  const cleaned = value.trim().replace(/\s+/g, ' ');
  if (cleaned.length < min || cleaned.length > max) {
    throw badRequest(`${field} must be ${min} to ${max} characters long`);
  }
  return cleaned;
}

export function integer(value, field, { min = 0, max = 1_000_000 } = {}) {
  if (!Number.isInteger(value) || value < min || value > max) {
    throw badRequest(`${field} must be a whole number from ${min} to ${max}`);
  }
  return value;
}

export function boolean(value, field) {
  if (typeof value !== 'boolean') throw badRequest(`${field} must be true or false`);
  return value;
}

export function oneOf(value, field, choices) {
  if (!choices.includes(value)) throw badRequest(`${field} must be one of: ${choices.join(', ')}`);
  return value;
}

export function list(value, field, { min = 0, max = 50 } = {}) {
  if (!Array.isArray(value) || value.length < min || value.length > max) {
    throw badRequest(`${field} must be a list of ${min} to ${max} entries`);
  }
  return value;
}

export function email(value) {
  const address = text(value, 'email', { max: 254 }).toLowerCase();
  if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(address)) throw badRequest('email is not valid');
  return address;
}

/** SKUs and coupon codes. */
export function code(value, field) {
  const upper = text(value, field, { min: 3, max: 20 }).toUpperCase();
  if (!/^[A-Z0-9-]+$/.test(upper)) {
    throw badRequest(`${field} may only contain letters, digits and dashes`);
  }
  return upper;
}

export function date(value, field) {
  const wellFormed = typeof value === 'string' && /^\d{4}-\d{2}-\d{2}$/.test(value);
  const time = wellFormed ? Date.parse(value) : NaN;
  if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(value)) {
    throw badRequest(`${field} must be a date such as 2024-03-31`);
  }
  return value;
}

export function queryInteger(query, field, fallback, limits) {
  const raw = query[field];
  if (raw === undefined || raw === '') return fallback;
  return integer(Number(raw), field, limits);
}

export function queryFlag(query, field) {
  return oneOf(query[field] ?? 'false', field, ['true', 'false']) === 'true';
}
