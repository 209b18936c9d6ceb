// Calendar dates are strings such as 2026-02-14. They belong to no time zone, and sort as text.

export const MINUTE_MS = 60 * 1000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export function toDate(instant) {
  return new Date(instant).toISOString().slice(0, 10);
}

export function isDate(text) {
  const instant = Date.parse(text);
  return /^(19|2\d)\d\d-\d\d-\d\d$/.test(text) && !Number.isNaN(instant) && toDate(instant) === text;
}

export function addDays(date, days) {
  return toDate(Date.parse(date) + days * DAY_MS);
}

/** How many dates there are from `from` to `to`, counting both. */
export function countDays(from, to) {
  return (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
}

export function eachDay(from, to) {
  return Array.from({ length: countDays(from, to) }, (_, index) => addDays(from, index));
}
