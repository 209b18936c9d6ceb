import { badRequest, conflict } from './router.js';
import { isWeekend, minutesBetween } from './time.js';
import * as check from './validate.js';

export const STATUSES = ['pending', 'confirmed', 'completed', 'no_show', 'cancelled'];
const MIN_MINUTES = 30;
const MAX_MINUTES = 8 * 60;

export const isUpcoming = (booking) => booking.status === 'pending' || booking.status === 'confirmed';

export const duration = (slot) => minutesBetween(slot.start, slot.end);

/** The customer takes a seat too. */
export const headcount = (booking) => booking.attendees.length + 1;

export function readSlot(input) {
  const slot = {
    date: check.date(input.date, 'date'),
    start: check.time(input.start, 'start'),
    end: check.time(input.end, 'end'),
  };
  if (slot.end <= slot.start) throw badRequest('end must be after start');
  if (duration(slot) < MIN_MINUTES || duration(slot) > MAX_MINUTES) {
    throw badRequest(`A booking lasts from ${MIN_MINUTES} minutes to ${MAX_MINUTES / 60} hours`);
  }
  return slot;
}

export const opensOn = (room, date) => room.weekends || !isWeekend(date);

export const isOpen = (room, slot) =>
  opensOn(room, slot.date) && slot.start >= room.opens && slot.end <= room.closes;

export function bookingsOn(store, room, date) {
  return store.bookings
    .all()
    .filter(
      (booking) => booking.roomId === room.id && booking.date === date && booking.status !== 'cancelled',
    )
    .sort((a, b) => a.start.localeCompare(b.start));
}

export function findClash(store, room, slot, exceptId) {
  return bookingsOn(store, room, slot.date).find(
    (other) => other.id !== exceptId && other.start < slot.end && slot.start < other.end,
  );
}

export function assertBookable(store, room, slot, exceptId) {
  if (!room.active) throw conflict(`${room.name} is out of service`);
  if (!isOpen(room, slot)) throw conflict(`${room.name} is closed at that time`);
  const clash = findClash(store, room, slot, exceptId);
  if (clash) throw conflict(`${room.name} is taken from ${clash.start} to ${clash.end}`);
}

/** The stretches of a day that are long enough to book. */
export function freeSlots(store, room, date) {
  if (!room.active || !opensOn(room, date)) return [];
  const gaps = [];
  let cursor = room.opens;
  for (const booking of bookingsOn(store, room, date)) {
    gaps.push({ start: cursor, end: booking.start < room.closes ? booking.start : room.closes });
    if (booking.end > cursor) cursor = booking.end;
  }
  gaps.push({ start: cursor, end: room.closes });
  return gaps.filter((gap) => duration(gap) >= MIN_MINUTES);
}
