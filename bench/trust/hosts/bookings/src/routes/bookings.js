import { inRange, intParam, listParam, matchesSearch, paginate, rangeParams, sortRows } from '../listing.js';
import { assertUsable, cancellationFee, chargedCents, priceFor } from '../pricing.js';
import { conflict } from '../router.js';
import { assertBookable, duration, headcount, isUpcoming, readSlot, STATUSES } from '../schedule.js';
import * as check from '../validate.js';
import { getDiscount } from './discounts.js';

const NEXT_STATUSES = { pending: ['confirmed'], confirmed: ['completed', 'no_show'] };
const PRICED_FIELDS = ['roomId', 'date', 'start', 'end'];
const SORT_KEYS = {
  start: (booking) => `${booking.date}T${booking.start}`,
  title: (booking) => booking.title.toLowerCase(),
  total: (booking) => booking.price.totalCents,
};

function presentBooking(store, booking) {
  return {
    ...booking,
    roomName: store.rooms.get(booking.roomId).name,
    customerName: store.customers.get(booking.customerId).name,
    minutes: duration(booking),
    headcount: headcount(booking),
    chargedCents: chargedCents(booking),
  };
}

/** The filtered and sorted bookings behind both the list and the CSV export. */
export function searchBookings(store, query) {
  const roomId = intParam(query, 'roomId');
  const customerId = intParam(query, 'customerId');
  const range = rangeParams(query);
  const statuses = new Set(
    listParam(query, 'status').map((status) => check.oneOf(status, 'status', STATUSES)),
  );
  const bookings = store.bookings
    .all()
    .filter((booking) => roomId === null || booking.roomId === roomId)
    .filter((booking) => customerId === null || booking.customerId === customerId)
    .filter((booking) => statuses.size === 0 || statuses.has(booking.status))
    .filter((booking) => inRange(booking.date, range))
    .map((booking) => presentBooking(store, booking))
    .filter((booking) => matchesSearch(query.q, booking.title, booking.customerName));
  return sortRows(bookings, query.sort ?? 'start', SORT_KEYS);
}

export function bookingRoutes(router, store) {
  const reply = (booking, status = 200) => ({ status, json: presentBooking(store, booking) });

  function getUpcoming(id) {
    const booking = store.bookings.get(id);
    if (!isUpcoming(booking)) throw conflict(`A ${booking.status} booking cannot be changed`);
    return booking;
  }

  function readDetails(input, customer, ownId) {
    const room = store.rooms.get(check.integer(input.roomId, 'roomId'));
    const slot = readSlot(input);
    const title = check.text(input.title ?? 'Meeting', 'title');
    const attendees = check
      .uniqueList(input.attendees ?? [], 'attendees', check.email, 200)
      .filter((address) => address !== customer.email);
    if (headcount({ attendees }) > room.capacity) throw conflict(`${room.name} seats only ${room.capacity}`);
    assertBookable(store, room, slot, ownId);
    return { roomId: room.id, customerId: customer.id, title, ...slot, attendees };
  }

  function quote(details, discount, ownId) {
    const { tier } = store.customers.get(details.customerId);
    const price = priceFor(store.rooms.get(details.roomId), details, tier, discount);
    if (discount) {
      assertUsable(store, discount, {
        date: details.date,
        subtotalCents: price.subtotalCents,
        exceptId: ownId,
      });
    }
    return price;
  }

  function draftBooking(body) {
    const customer = store.customers.get(check.integer(body.customerId, 'customerId'));
    const details = readDetails(body, customer);
    const code = check.optional(body.discountCode, 'discountCode', check.text);
    const discount = code ? getDiscount(store, code) : null;
    if (discount && !discount.active) throw conflict(`${discount.code} is no longer offered`);
    return { ...details, discountCode: discount?.code ?? null, price: quote(details, discount) };
  }

  router.get('/api/bookings', ({ query }) => ({ json: paginate(searchBookings(store, query), query) }));

  router.post('/api/quotes', ({ body }) => ({ json: draftBooking(body).price }));

  router.post('/api/bookings', ({ body }) => {
    const fields = { ...draftBooking(body), status: 'pending', cancelledAt: null, feeCents: 0 };
    return reply(store.bookings.insert(fields), 201);
  });

  router.get('/api/bookings/:id', ({ params }) => reply(store.bookings.get(params.id)));

  router.patch('/api/bookings/:id', ({ params, body }) => {
    const booking = getUpcoming(params.id);
    const details = readDetails({ ...booking, ...body }, store.customers.get(booking.customerId), booking.id);
    const moved = PRICED_FIELDS.some((field) => details[field] !== booking[field]);
    const discount = booking.discountCode ? getDiscount(store, booking.discountCode) : null;
    const price = moved ? quote(details, discount, booking.id) : booking.price;
    return reply(Object.assign(booking, details, { price }));
  });

  router.post('/api/bookings/:id/status', ({ params, body }) => {
    const booking = getUpcoming(params.id);
    const status = check.oneOf(body.status, 'status', ['confirmed', 'completed', 'no_show']);
    if (!NEXT_STATUSES[booking.status].includes(status)) {
      throw conflict(`A ${booking.status} booking cannot become ${status}`);
    }
    booking.status = status;
    return reply(booking);
  });

  router.post('/api/bookings/:id/cancel', ({ params, body }) => {
    const booking = getUpcoming(params.id);
    const cancelledAt = check.moment(body.cancelledAt, 'cancelledAt');
    const feeCents = cancellationFee(booking, cancelledAt);
    return reply(Object.assign(booking, { status: 'cancelled', cancelledAt, feeCents }));
  });
}
