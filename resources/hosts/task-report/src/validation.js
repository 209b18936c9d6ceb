// Each parser takes a value and the name of its field, and returns the tidied value or throws a 400.
import { isDate } from './calendar.js';
import { invalid } from './errors.js';
import { isTimeZone } from './time-zones.js';

const TIMESTAMP = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

export function isObject(value) {
  return value !== null && typeof value === 'object' && !Array.isArray(value);
}

export function text({ min = 0, max = 200 } = {}) {
  return (value, field) => {
    if (typeof value !== 'string') throw invalid(field, 'must be text');
    const trimmed = value.trim();
    const length = [...trimmed].length;
    if (length < min) throw invalid(field, 'must not be empty');
    if (length > max) throw invalid(field, `must be at most ${max} characters long`);
    return trimmed;
  };
}

export function integer({ min = 0, max = Number.MAX_SAFE_INTEGER } = {}) {
  return (value, field) => {
    if (!Number.isInteger(value)) throw invalid(field, 'must be a whole number');
    if (value < min) throw invalid(field, `must be at least ${min}`);
    if (value > max) throw invalid(field, `must be at most ${max}`);
    return value;
  };
}

export function numeral(value, field) {
  if (!/^-?\d{1,15}$/.test(value)) throw invalid(field, 'must be a whole number');
  return Number(value);
}

export function boolean(value, field) {
  if (typeof value !== 'boolean') throw invalid(field, 'must be true or false');
  return value;
}

export function oneOf(choices) {
  return (value, field) => {
    const choice = typeof value === 'string' ? value.trim().toLowerCase() : value;
    if (!choices.includes(choice)) throw invalid(field, `must be one of ${choices.join(', ')}`);
    return choice;
  };
}

export function date(value, field) {
  if (typeof value !== 'string' || !isDate(value)) throw invalid(field, 'must be a date such as 2026-02-14');
  return value;
}

export function timestamp(value, field) {
  const match = typeof value === 'string' && TIMESTAMP.exec(value);
  if (!match || !isDate(match[1]) || Number.isNaN(Date.parse(value))) {
    throw invalid(field, 'must be a time with an offset, such as 2026-02-14T09:30:00Z');
  }
  return new Date(value).toISOString();
}

export function timeZone(value, field) {
  if (!isTimeZone(value)) throw invalid(field, 'must be a time zone such as Europe/Paris');
  return value;
}

export function nullable(parse) {
  return (value, field) => (value === null ? null : parse(value, field));
}

export function listOf(parse, { min = 0, max = 100 } = {}) {
  return (value, field) => {
    if (!Array.isArray(value)) throw invalid(field, 'must be a list');
    const items = [...new Set(value.map((item) => parse(item, field)))];
    if (items.length < min) throw invalid(field, 'must not be empty');
    if (items.length > max) throw invalid(field, `must have at most ${max} entries`);
    return items;
  };
}

export function objectOf(parsers) {
  return (value, field) => {
    if (!isObject(value)) throw invalid(field, 'must be an object');
    return parseBody(value, parsers);
  };
}

export function commaSeparated(parse) {
  return (value, field) => listOf(parse)(value.split(',').filter(Boolean), field);
}

/** Parses the fields that a body has, and refuses those that `parsers` does not know. */
export function parseBody(body, parsers, required = []) {
  const missing = required.find((field) => body[field] === undefined);
  if (missing) throw invalid(missing, 'is required');

  const parsed = {};
  for (const [field, value] of Object.entries(body)) {
    if (!Object.hasOwn(parsers, field)) throw invalid(field, 'cannot be set');
    parsed[field] = parsers[field](value, field);
  }
  return parsed;
}

/** Parses the query parameters that `parsers` knows. A blank one counts as absent. */
export function parseQuery(query, parsers, required = []) {
  const parsed = {};
  for (const [name, parse] of Object.entries(parsers)) {
    const value = query[name]?.trim();
    if (value) parsed[name] = parse(value, name);
    else if (required.includes(name)) throw invalid(name, 'is required');
  }
  return parsed;
}
