import { inRange, rangeParams, sumBy } from '../listing.js';
import { chargedCents } from '../pricing.js';
import { badRequest } from '../router.js';
import { duration, headcount, opensOn } from '../schedule.js';
import { daysBetween, eachDate, minutesBetween, toHours } from '../time.js';
import * as check from '../validate.js';
import { searchBookings } from './bookings.js';

const MAX_USAGE_DAYS = 366;
const USED_STATUSES = new Set(['confirmed', 'completed']);

const CSV_COLUMNS = {
  id: (booking) => booking.id,
  date: (booking) => booking.date,
  start: (booking) => booking.start,
  end: (booking) => booking.end,
  room: (booking) => booking.roomName,
  customer: (booking) => booking.customerName,
  title: (booking) => booking.title,
  status: (booking) => booking.status,
  code: (booking) => booking.discountCode,
  charged: (booking) => (booking.chargedCents / 100).toFixed(2),
};

function csvCell(value) {
  // Spreadsheets run a cell that starts with one of these characters as a formula.
  const cell = String(value ?? '').replace(/^[=+\-@]/, "'$&");
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

const ratio = (part, whole) => (whole === 0 ? 0 : Math.round((part * 10) / whole) / 10);

function revenueOf(bookings) {
  const kept = bookings.filter((booking) => booking.status !== 'cancelled');
  return {
    bookings: kept.length,
    cancellations: bookings.length - kept.length,
    discountCents: sumBy(kept, ({ price }) => price.tierCents + price.codeCents),
    feeCents: sumBy(bookings, (booking) => booking.feeCents),
    revenueCents: sumBy(bookings, chargedCents),
  };
}

export function reportRoutes(router, store) {
  const groupings = {
    month: (booking) => booking.date.slice(0, 7),
    day: (booking) => booking.date,
    room: (booking) => store.rooms.get(booking.roomId).name,
    customer: (booking) => store.customers.get(booking.customerId).email,
  };

  router.get('/api/reports/usage', ({ query }) => {
    const range = rangeParams(query);
    if (!range.from || !range.to) throw badRequest('from and to are required');
    if (daysBetween(range.from, range.to) >= MAX_USAGE_DAYS) {
      throw badRequest(`The report covers at most ${MAX_USAGE_DAYS} days`);
    }
    const dates = eachDate(range.from, range.to);
    const used = store.bookings
      .all()
      .filter(({ status, date }) => USED_STATUSES.has(status) && inRange(date, range));
    const inService = store.rooms.all().filter((room) => room.active);
    const rooms = inService.map((room) => {
      const bookings = used.filter((booking) => booking.roomId === room.id);
      const bookedMinutes = sumBy(bookings, duration);
      const openMinutes =
        dates.filter((date) => opensOn(room, date)).length * minutesBetween(room.opens, room.closes);
      return {
        roomId: room.id,
        name: room.name,
        bookings: bookings.length,
        customers: new Set(bookings.map((booking) => booking.customerId)).size,
        bookedHours: toHours(bookedMinutes),
        openHours: toHours(openMinutes),
        usagePercent: ratio(bookedMinutes * 100, openMinutes),
        averageHeadcount: ratio(sumBy(bookings, headcount), bookings.length),
      };
    });
    rooms.sort((a, b) => b.usagePercent - a.usagePercent || a.name.localeCompare(b.name, 'en'));
    return { json: { ...range, rooms } };
  });

  router.get('/api/reports/revenue', ({ query }) => {
    const range = rangeParams(query);
    const groupBy = check.oneOf(query.groupBy ?? 'month', 'groupBy', Object.keys(groupings));
    const bookings = store.bookings
      .all()
      .filter(({ status, date }) => status !== 'pending' && inRange(date, range));
    const groups = new Map();
    for (const booking of bookings) {
      const key = groupings[groupBy](booking);
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(booking);
    }
    const byDate = groupBy === 'month' || groupBy === 'day';
    const rows = [...groups]
      .map(([key, members]) => ({ key, ...revenueOf(members) }))
      .sort((a, b) => (byDate ? 0 : b.revenueCents - a.revenueCents) || a.key.localeCompare(b.key, 'en'));
    return { json: { ...range, groupBy, rows, totals: revenueOf(bookings) } };
  });

  router.get('/api/exports/bookings.csv', ({ query }) => {
    const columns = Object.values(CSV_COLUMNS);
    const rows = searchBookings(store, query).map((booking) => columns.map((pick) => pick(booking)));
    const lines = [Object.keys(CSV_COLUMNS), ...rows].map((row) => row.map(csvCell).join(','));
    return {
      headers: {
        'content-type': 'text/csv; charset=utf-8',
        'content-disposition': 'attachment; filename="bookings.csv"',
      },
      text: `${lines.join('\r\n')}\r\n`,
    };
  });
}
