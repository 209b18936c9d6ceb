import { createCache } from './cache.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, toDate } from './calendar.js';

const formatters = createCache(50);

function formatterFor(timeZone) {
  return formatters.remember(
    timeZone,
    () => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
  );
}

export function isTimeZone(name) {
  try {
    formatterFor(name);
    return true;
  } catch {
    return false;
  }
}

/** How far the zone's clocks are ahead of UTC at an instant, in milliseconds. */
export function offsetAt(instant, timeZone = 'UTC') {
  const match = /GMT([+-])(\d\d):(\d\d)/.exec(formatterFor(timeZone).format(instant));
  if (!match) return 0;
  const [, sign, hours, minutes] = match;
  const offset = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS;
  return sign === '-' ? -offset : offset;
}

export function localDate(instant, timeZone = 'UTC') {
  return toDate(instant + offsetAt(instant, timeZone));
}

export function localDateTime(instant, timeZone = 'UTC') {
  const shifted = new Date(instant + offsetAt(instant, timeZone));
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}

/** The first instant of a calendar date in a zone. */
export function startOfDay(date, timeZone = 'UTC') {
  const midnight = Date.parse(date);
  const candidates = [midnight - DAY_MS, midnight + DAY_MS]
    .map((nearby) => midnight - offsetAt(nearby, timeZone))
    .filter((instant) => localDate(instant, timeZone) >= date);
  return Math.min(...candidates);
}
