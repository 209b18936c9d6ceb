import { flagParam, intParam, listParam, matchesSearch, paginate, sortRows } from '../listing.js';
import { priceFor } from '../pricing.js';
import { badRequest, conflict } from '../router.js';
import { bookingsOn, findClash, freeSlots, headcount, isOpen, isUpcoming, readSlot } from '../schedule.js';
import * as check from '../validate.js';

const SORT_KEYS = {
  name: (room) => room.name.toLowerCase(),
  capacity: (room) => room.capacity,
  price: (room) => room.hourlyCents,
};

const equipmentName = (value, name) => check.text(value, name, 30).toLowerCase();

export function roomRoutes(router, store) {
  const bookingsOf = (room) => store.bookings.all().filter((booking) => booking.roomId === room.id);

  function readRoom(input, ownId) {
    const room = {
      name: check.text(input.name, 'name', 40),
      floor: check.integer(input.floor ?? 1, 'floor', 0, 50),
      capacity: check.integer(input.capacity, 'capacity', 1, 200),
      hourlyCents: check.integer(input.hourlyCents, 'hourlyCents', 0),
      opens: check.time(input.opens ?? '08:00', 'opens'),
      closes: check.time(input.closes ?? '18:00', 'closes'),
      equipment: check.uniqueList(input.equipment ?? [], 'equipment', equipmentName, 10).sort(),
      weekends: check.boolean(input.weekends ?? false, 'weekends'),
      active: check.boolean(input.active ?? true, 'active'),
    };
    if (room.closes <= room.opens) throw badRequest('closes must be after opens');
    const name = room.name.toLowerCase();
    if (store.rooms.find((other) => other.id !== ownId && other.name.toLowerCase() === name)) {
      throw conflict(`There is already a room called ${room.name}`);
    }
    return room;
  }

  function filterRooms(query) {
    const minCapacity = intParam(query, 'minCapacity') ?? 1;
    const maxHourlyCents = intParam(query, 'maxHourlyCents', 0) ?? Infinity;
    const floor = intParam(query, 'floor', 0);
    const equipment = listParam(query, 'equipment');
    return store.rooms
      .all()
      .filter((room) => room.capacity >= minCapacity && room.hourlyCents <= maxHourlyCents)
      .filter((room) => floor === null || room.floor === floor)
      .filter((room) => equipment.every((item) => room.equipment.includes(item)))
      .filter((room) => matchesSearch(query.q, room.name));
  }

  router.get('/api/rooms', ({ query }) => {
    const includeInactive = flagParam(query, 'includeInactive') ?? false;
    const rooms = filterRooms(query).filter((room) => includeInactive || room.active);
    return { json: paginate(sortRows(rooms, query.sort ?? 'name', SORT_KEYS), query) };
  });

  router.post('/api/rooms', ({ body }) => ({ status: 201, json: store.rooms.insert(readRoom(body)) }));

  router.get('/api/rooms/:id', ({ params }) => ({ json: store.rooms.get(params.id) }));

  router.patch('/api/rooms/:id', ({ params, body }) => {
    const room = store.rooms.get(params.id);
    const changed = readRoom({ ...room, ...body }, room.id);
    const misfit = bookingsOf(room)
      .filter(isUpcoming)
      .find(
        (booking) => !changed.active || !isOpen(changed, booking) || headcount(booking) > changed.capacity,
      );
    if (misfit) throw conflict(`Booking ${misfit.id} would no longer fit this room`);
    return { json: Object.assign(room, changed) };
  });

  router.delete('/api/rooms/:id', ({ params }) => {
    const room = store.rooms.get(params.id);
    if (bookingsOf(room).length > 0) throw conflict('A room with bookings cannot be deleted');
    store.rooms.remove(room.id);
    return { status: 204 };
  });

  router.get('/api/rooms/:id/schedule', ({ params, query }) => {
    const room = store.rooms.get(params.id);
    const date = check.date(query.date, 'date');
    const booked = bookingsOn(store, room, date).map(({ id, title, start, end }) => ({
      id,
      title,
      start,
      end,
    }));
    return { json: { roomId: room.id, date, booked, free: freeSlots(store, room, date) } };
  });

  router.get('/api/availability', ({ query }) => {
    const slot = readSlot(query);
    const offers = filterRooms(query)
      .filter((room) => room.active && isOpen(room, slot) && !findClash(store, room, slot))
      .map((room) => ({ ...room, totalCents: priceFor(room, slot).totalCents }))
      .sort((a, b) => a.totalCents - b.totalCents || a.capacity - b.capacity || a.id - b.id);
    return { json: paginate(offers, query) };
  });
}
