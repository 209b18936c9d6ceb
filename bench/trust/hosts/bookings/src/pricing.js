import { conflict } from './router.js';
import { isWeekend, minutesBetween, minutesUntil } from './time.js';

export const TIER_PERCENT = { standard: 0, member: 10, partner: 20 };
const WEEKEND_PERCENT = 25;
const FREE_NOTICE_MINUTES = 48 * 60;
const HALF_FEE_NOTICE_MINUTES = 24 * 60;

const percentOf = (cents, percent) => Math.round((cents * percent) / 100);

function codeValue(discount, cents) {
  if (!discount) return 0;
  return discount.kind === 'percent' ? percentOf(cents, discount.value) : Math.min(discount.value, cents);
}

export function priceFor(room, slot, tier = 'standard', discount = null) {
  const baseCents = Math.round((room.hourlyCents * minutesBetween(slot.start, slot.end)) / 60);
  const weekendCents = isWeekend(slot.date) ? percentOf(baseCents, WEEKEND_PERCENT) : 0;
  const subtotalCents = baseCents + weekendCents;
  const tierCents = percentOf(subtotalCents, TIER_PERCENT[tier]);
  const codeCents = codeValue(discount, subtotalCents - tierCents);
  const totalCents = subtotalCents - tierCents - codeCents;
  return { baseCents, weekendCents, subtotalCents, tierCents, codeCents, totalCents };
}

export function countUses(store, code, exceptId) {
  return store.bookings
    .all()
    .filter((booking) => booking.discountCode === code && booking.status !== 'cancelled')
    .filter((booking) => booking.id !== exceptId).length;
}

export function assertUsable(store, discount, { date, subtotalCents, exceptId }) {
  const { code, expiresOn, minSpendCents, maxUses } = discount;
  if (expiresOn && date > expiresOn) throw conflict(`${code} is only valid until ${expiresOn}`);
  if (subtotalCents < minSpendCents) throw conflict(`${code} needs a spend of ${minSpendCents} cents`);
  if (maxUses !== null && countUses(store, code, exceptId) >= maxUses) {
    throw conflict(`${code} has been used up`);
  }
}

export function cancellationFee(booking, cancelledAt) {
  const notice = minutesUntil(booking, cancelledAt);
  if (notice <= 0) throw conflict('The booking has already started');
  if (booking.status === 'pending' || notice >= FREE_NOTICE_MINUTES) return 0;
  return percentOf(booking.price.totalCents, notice >= HALF_FEE_NOTICE_MINUTES ? 50 : 100);
}

/** What the customer owes for a booking as it stands. */
export function chargedCents(booking) {
  if (booking.status === 'pending') return 0;
  return booking.status === 'cancelled' ? booking.feeCents : booking.price.totalCents;
}
