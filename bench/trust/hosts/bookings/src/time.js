// Dates are YYYY-MM-DD and times are HH:MM, both on the building's wall clock.
// In these forms they can be compared as plain strings.

export const SLOT_MINUTES = 15;
const MINUTES_PER_DAY = 24 * 60;

export function toMinutes(time) {
  const [hours, minutes] = time.split(':').map(Number);
  return hours * 60 + minutes;
}

export const minutesBetween = (start, end) => toMinutes(end) - toMinutes(start);

export const toHours = (minutes) => Math.round((minutes / 60) * 100) / 100;

const midnight = (date) => new Date(`${date}T00:00:00Z`);

export function isDate(value) {
  if (!/^\d{4}-\d{2}-\d{2}$/.test(value)) return false;
  const parsed = midnight(value);
  return !Number.isNaN(parsed.getTime()) && parsed.toISOString().startsWith(value);
}

export const isTime = (value) => /^([01]\d|2[0-3]):[0-5]\d$/.test(value);

export function isWeekend(date) {
  const day = midnight(date).getUTCDay();
  return day === 0 || day === 6;
}

export const daysBetween = (from, to) => (midnight(to) - midnight(from)) / (MINUTES_PER_DAY * 60_000);

/** Every date from `from` to `to`, both included. */
export function eachDate(from, to) {
  return Array.from({ length: daysBetween(from, to) + 1 }, (_, offset) => {
    const day = midnight(from);
    day.setUTCDate(day.getUTCDate() + offset);
    return day.toISOString().slice(0, 10);
  });
}

/** Minutes from a YYYY-MM-DDTHH:MM moment until a booking starts; negative once it has. */
export function minutesUntil(booking, moment) {
  const [date, time] = moment.split('T');
  return daysBetween(date, booking.date) * MINUTES_PER_DAY + minutesBetween(time, booking.start);
}
