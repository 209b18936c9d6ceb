import { cancellationFee, priceFor } from './pricing.js';
import { notFound } from './router.js';

const ROOMS = [
  ['Alder', 1, 4, 1500, '08:00', '18:00', ['screen', 'whiteboard']],
  ['Birch', 1, 6, 2000, '08:00', '18:00', ['screen', 'video', 'whiteboard']],
  ['Cedar', 2, 12, 4500, '08:00', '20:00', ['projector', 'video', 'whiteboard'], { weekends: true }],
  ['Dogwood', 0, 2, 850, '07:00', '22:00', [], { weekends: true }],
  ['Elm', 2, 8, 2750, '09:00', '17:00', ['phone', 'screen']],
  ['Fir', 1, 4, 1500, '08:00', '18:00', ['whiteboard']],
  ['Ginkgo', 3, 20, 7000, '08:00', '20:00', ['microphone', 'projector', 'video'], { weekends: true }],
  ['Hazel', 2, 6, 1999, '08:30', '17:30', ['screen', 'video']],
  ['Ironwood', 3, 10, 3600, '08:00', '18:00', ['projector', 'whiteboard'], { active: false }],
  ['Juniper', 0, 3, 1125, '08:00', '18:00', ['phone']],
  ['Katsura', 0, 40, 12000, '09:00', '21:00', ['microphone', 'projector'], { weekends: true }],
  ['Larch', 3, 8, 2750, '08:00', '18:00', ['screen', 'video', 'whiteboard']],
];

const CUSTOMERS = [
  ['Maya Okafor', 'maya@northwind.example', 'Northwind', 'standard'],
  ['Tom Lindqvist', 'tom@fjord.example', 'Fjord Design', 'member'],
  ['Priya Raman', 'priya@kite.example', 'Kite, Marsh & Co', 'partner'],
  ['Jonas Weber', 'jonas@weber.example', null, 'standard'],
  ['Ana Duarte', 'ana@northwind.example', 'Northwind', 'member'],
  ['Chen Wei', 'chen@lumen.example', 'Lumen Labs', 'partner'],
  ['Sofia Rossi', 'sofia@rossi.example', null, 'standard'],
  ['Omar Haddad', 'omar@atlas.example', 'Atlas Freight', 'member'],
  ['bea van Dijk', 'bea@fjord.example', 'Fjord Design', 'standard'],
  ['Liam Byrne', 'liam@harbour.example', 'Harbour Legal', 'standard'],
  ['Yuki Sato', 'yuki@lumen.example', 'Lumen Labs', 'member'],
  ['Grace Mensah', 'grace@mensah.example', null, 'standard'],
];

const DISCOUNTS = [
  ['WELCOME10', 'percent', 10],
  ['SPRING15', 'percent', 15, { expiresOn: '2030-03-31' }],
  ['FIVEOFF', 'fixed', 500],
  ['BIGDAY', 'fixed', 5000, { minSpendCents: 20000 }],
  ['LAUNCH50', 'percent', 50, { maxUses: 1 }],
  ['WINTER20', 'percent', 20, { expiresOn: '2030-02-28' }],
  ['FRIENDS', 'percent', 25, { maxUses: 3 }],
  ['VOUCHER25', 'fixed', 2500, { maxUses: 2 }],
  ['OLDRATE', 'percent', 30, { active: false }],
  ['CHARITY', 'percent', 100, { maxUses: 5 }],
  ['WORKSHOP', 'percent', 12, { minSpendCents: 9000 }],
  ['TENOFF', 'fixed', 1000, { minSpendCents: 3000, expiresOn: '2030-06-30' }],
];

// Room, customer, title, date, start, end, status, guests, discount code, cancelled at.
const BOOKINGS = [
  [1, 1, 'Weekly planning', '2030-03-04', '09:00', '10:00', 'completed', ['ivy', 'sam']],
  [1, 2, 'Design review', '2030-03-04', '10:00', '11:30', 'completed', ['noor']],
  [3, 3, 'Board meeting, Q1', '2030-03-04', '13:00', '17:00', 'completed', ['eli', 'kim'], 'WELCOME10'],
  [2, 4, 'Interview', '2030-03-05', '09:30', '10:15', 'no_show', ['ravi']],
  [7, 6, 'Product launch', '2030-03-05', '10:00', '16:00', 'completed', ['ivy', 'lou'], 'LAUNCH50'],
  [2, 5, 'Sales call', '2030-03-06', '14:00', '15:00', 'cancelled', [], null, '2030-03-05T09:00'],
  [8, 8, 'Route planning', '2030-03-06', '08:30', '10:45', 'confirmed', ['dee', 'max']],
  [5, 1, 'Budget "deep dive"', '2030-03-07', '09:00', '12:00', 'confirmed', ['sam'], 'FIVEOFF'],
  [4, 7, 'Tutoring', '2030-03-09', '10:00', '11:30', 'confirmed', ['pia']],
  [3, 2, 'Sketching workshop', '2030-03-09', '09:00', '13:00', 'pending', ['noor'], 'WORKSHOP'],
  [1, 1, 'Weekly planning', '2030-03-11', '09:00', '10:00', 'confirmed', ['ivy', 'sam', 'zoe']],
  [12, 10, 'Mediation', '2030-03-11', '09:00', '12:30', 'pending', ['al', 'jo']],
  [11, 6, 'All hands', '2030-03-15', '15:00', '18:00', 'cancelled', [], 'BIGDAY', '2030-03-01T12:00'],
  [6, 9, 'Portfolio review', '2030-03-29', '16:00', '18:00', 'pending', [], 'SPRING15'],
  [2, 11, 'Research sync', '2030-04-02', '11:00', '12:00', 'confirmed', ['lou'], 'FRIENDS'],
  [3, 3, 'Client day', '2030-04-03', '09:00', '17:00', 'confirmed', ['eli'], 'BIGDAY'],
];

function createTable(label) {
  const rows = new Map();
  let nextId = 1;
  return {
    all: () => [...rows.values()],
    find: (test) => [...rows.values()].find(test),
    remove: (id) => rows.delete(id),
    get(id) {
      const row = rows.get(Number(id));
      if (!row) throw notFound(`${label} not found`);
      return row;
    },
    insert(fields) {
      const row = { id: nextId++, ...fields };
      rows.set(row.id, row);
      return row;
    },
  };
}

export function createStore() {
  const rooms = createTable('Room');
  const customers = createTable('Customer');
  const discounts = createTable('Discount');
  const bookings = createTable('Booking');

  for (const [name, floor, capacity, hourlyCents, opens, closes, equipment, extra] of ROOMS) {
    const room = { name, floor, capacity, hourlyCents, opens, closes, equipment: [...equipment] };
    rooms.insert({ ...room, weekends: false, active: true, ...extra });
  }
  for (const [name, email, company, tier] of CUSTOMERS) customers.insert({ name, email, company, tier });
  for (const [code, kind, value, extra] of DISCOUNTS) {
    const defaults = { minSpendCents: 0, maxUses: null, expiresOn: null, active: true };
    discounts.insert({ code, kind, value, ...defaults, ...extra });
  }
  for (const [roomId, customerId, title, date, start, end, status, guests, code, at] of BOOKINGS) {
    const slot = { date, start, end };
    const discount = discounts.find((row) => row.code === code);
    const price = priceFor(rooms.get(roomId), slot, customers.get(customerId).tier, discount);
    bookings.insert({
      roomId,
      customerId,
      title,
      ...slot,
      attendees: guests.map((guest) => `${guest}@guests.example`),
      discountCode: code ?? null,
      price,
      status,
      cancelledAt: at ?? null,
      feeCents: at ? cancellationFee({ ...slot, price, status: 'confirmed' }, at) : 0,
    });
  }
  return { rooms, customers, discounts, bookings };
}
