import { badRequest } from './router.js';
import { isDate, isTime, SLOT_MINUTES, toMinutes } from './time.js';

export function text(value, name, max = 80) {
  if (typeof value !== 'string' || value.trim() === '') throw badRequest(`${name} is required`);
  const trimmed = value.trim();
  if (trimmed.length > max) throw badRequest(`${name} must be at most ${max} characters`);
  return trimmed;
}

export function integer(value, name, min = 1, max = 1_000_000) {
  if (!Number.isInteger(value) || value < min || value > max) {
    throw badRequest(`${name} must be a whole number from ${min} to ${max}`);
  }
  return value;
}

export function boolean(value, name) {
  if (typeof value !== 'boolean') throw badRequest(`${name} must be true or false`);
  return value;
}

export function oneOf(value, name, choices) {
  if (!choices.includes(value)) throw badRequest(`${name} must be one of: ${choices.join(', ')}`);
  return value;
}

export function email(value, name) {
  const address = text(value, name, 120).toLowerCase();
  if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(address)) throw badRequest(`${name} must be an email address`);
  return address;
}

export function date(value, name) {
  if (typeof value !== 'string' || !isDate(value)) throw badRequest(`${name} must be a date like 2030-03-04`);
  return value;
}

export function time(value, name) {
  if (typeof value !== 'string' || !isTime(value)) throw badRequest(`${name} must be a time like 09:30`);
  if (toMinutes(value) % SLOT_MINUTES !== 0) throw badRequest(`${name} must be on a quarter of an hour`);
  return value;
}

export function moment(value, name) {
  const parts = text(value, name).split('T');
  if (parts.length !== 2 || !isDate(parts[0]) || !isTime(parts[1])) {
    throw badRequest(`${name} must look like 2030-03-04T09:30`);
  }
  return parts.join('T');
}

/** Checks each item of a list and drops the repeats. */
export function uniqueList(value, name, check, max) {
  if (!Array.isArray(value)) throw badRequest(`${name} must be a list`);
  const items = [...new Set(value.map((item, index) => check(item, `${name}[${index}]`)))];
  if (items.length > max) throw badRequest(`${name} may have at most ${max} entries`);
  return items;
}

export function optional(value, name, check, ...limits) {
  return value === undefined || value === null ? null : check(value, name, ...limits);
}
