import { invalid } from './errors.js';

// A rule takes a raw value and returns the cleaned one, or throws a RuleError.
class RuleError extends Error {}

function check(condition, message) {
  if (!condition) throw new RuleError(message);
}

export const text = (min, max) => (value) => {
  check(typeof value === 'string', 'must be a string');
  const trimmed = value.trim();
  check(trimmed.length >= min && trimmed.length <= max, `must be ${min} to ${max} characters`);
  return trimmed;
};

export const integer = (min, max) => (value) => {
  check(Number.isInteger(value), 'must be a whole number');
  check(value >= min && value <= max, `must be between ${min} and ${max}`);
  return value;
};

export const oneOf = (choices) => (value) => {
  check(choices.includes(value), `must be one of ${choices.join(', ')}`);
  return value;
};

export const matching = (pattern, description) => (value) => {
  check(typeof value === 'string' && pattern.test(value), `must be ${description}`);
  return value;
};

export function day(value) {
  matching(/^\d{4}-\d{2}-\d{2}$/, 'a date like 2024-03-01')(value);
  check(new Date(value).toJSON()?.startsWith(value), 'must be a real date');
  return value;
}

export function instant(value) {
  const pattern = /^.{10}T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?Z$/;
  matching(pattern, 'a UTC time like 2024-03-01T09:00:00Z')(value);
  day(value.slice(0, 10));
  return new Date(value).toISOString();
}

export const listOf = (rule) => (value) => {
  const items = typeof value === 'string' ? value.split(',') : value;
  check(Array.isArray(items) && items.length > 0, 'must be a list of one or more values');
  return [...new Set(items.map(rule))];
};

export const id = integer(1, Number.MAX_SAFE_INTEGER);
export const boolean = oneOf([true, false]);
export const numeric = (rule) => (value) =>
  rule(typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value);
export const optional = (rule, fallback) => (value) => (value === undefined ? fallback : rule(value));

/** Checks `input` against `rules` and reports every bad field at once. Unknown keys are dropped. */
export function parse(input, rules, name = 'body') {
  if (input === null || typeof input !== 'object' || Array.isArray(input)) {
    throw invalid({ [name]: 'must be an object' });
  }
  const values = {};
  const problems = {};
  for (const [key, rule] of Object.entries(rules)) {
    try {
      const value = rule(input[key]);
      if (value !== undefined) values[key] = value;
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      problems[key] = input[key] === undefined ? 'is required' : error.message;
    }
  }
  if (Object.keys(problems).length > 0) throw invalid(problems);
  return values;
}
