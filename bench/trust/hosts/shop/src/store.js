import { notFound } from './http.js';
import { quote } from './pricing.js';
import { now } from './util.js';

const OPENED_AT = '2024-01-08T09:00:00.000Z';

// sku, name, category, price, grams, stock, tags, description
const PRODUCTS = [
  ['MUG-01', 'Stoneware Mug', 'kitchen', 1250, 380, 40, ['coffee'], 'Glazed by hand.'],
  ['MUG-02', 'Enamel Camping Mug', 'outdoor', 990, 150, 5, ['coffee'], 'Light and sturdy.'],
  ['POT-01', 'Cast Iron Teapot', 'kitchen', 4500, 1600, 8, ['tea', 'gift'], 'Fills four mugs.'],
  ['COF-01', 'Café Crème Beans', 'pantry', 1190, 500, 60, ['coffee'], 'A mild roast.'],
  ['TEA-01', 'Green Tea', 'pantry', 649, 100, 25, ['tea', 'organic'], 'Loose sencha.'],
  ['NOT-01', 'Dotted Notebook', 'office', 1400, 300, 0, ['gift'], 'A5, 120 pages.'],
  ['PEN-01', 'Brass Pen', 'office', 2999, 40, 3, ['gift'], 'Takes standard refills.'],
  ['BAG-01', 'Canvas Tote', 'outdoor', 1800, 220, 18, ['organic'], 'Heavy cotton.'],
  ['BOT-01', 'Steel Bottle', 'outdoor', 2450, 350, 12, [], 'Keeps tea hot all day.'],
  ['TOW-01', 'Linen Towel', 'kitchen', 990, 120, 30, ['organic'], 'Stone washed.'],
  ['HON-01', 'Forest Honey', 'pantry', 875, 450, 14, ['gift'], 'Dark and malty.'],
  ['CAL-23', 'Wall Calendar 2023', 'office', 500, 260, 2, [], 'Twelve prints.'],
];

const COUPONS = [
  { code: 'WELCOME10', type: 'percent', value: 10 },
  { code: 'FIVER', type: 'fixed', value: 500, minSubtotal: 2500, maxUses: 100 },
  { code: 'WINTER23', type: 'percent', value: 20, expiresOn: '2023-12-31' },
];

// day, email, country, status, quantity by product id
const ORDERS = [
  ['2024-02-05', 'anna@example.com', 'DE', 'delivered', { 1: 2, 4: 1 }],
  ['2024-02-29', 'luc@example.com', 'FR', 'delivered', { 3: 1, 5: 3 }],
  ['2024-03-01', 'anna@example.com', 'DE', 'shipped', { 7: 2 }],
  ['2024-03-12', 'sam@example.com', 'US', 'cancelled', { 8: 1 }],
  ['2024-03-12', 'mila@example.com', 'NL', 'paid', { 1: 4, 10: 2 }],
  ['2024-03-20', 'luc@example.com', 'FR', 'pending', { 9: 1 }],
];

// product id, email, author, rating, comment, status
const REVIEWS = [
  [1, 'anna@example.com', 'Anna', 5, 'My favourite mug.', 'approved'],
  [1, 'tom@example.com', 'Tom', 4, 'Smaller than I expected.', 'approved'],
  [1, 'eva@example.com', 'Eva', 4, 'Lovely glaze.', 'approved'],
  [3, 'luc@example.com', 'Luc', 5, 'Keeps warm for an hour.', 'approved'],
  [3, 'kim@example.com', 'Kim', 2, 'Too heavy for me.', 'pending'],
];

class Table {
  #rows = new Map();
  #nextId = 1;

  constructor(label) {
    this.label = label;
  }

  insert(fields) {
    const row = { id: this.#nextId++, ...fields, createdAt: fields.createdAt ?? now() };
    this.#rows.set(row.id, row);
    return row;
  }

  get(id) {
    const row = /^\d+$/.test(id) ? this.#rows.get(Number(id)) : undefined;
    if (!row) throw notFound(this.label);
    return row;
  }

  all() {
    return [...this.#rows.values()];
  }

  where(fields) {
    const wanted = Object.entries(fields);
    return this.all().filter((row) => wanted.every(([key, value]) => row[key] === value));
  }

  first(fields) {
    return this.where(fields)[0];
  }

  remove(id) {
    this.#rows.delete(id);
  }
}

function seed(db) {
  const createdAt = OPENED_AT;
  for (const [sku, name, category, price, grams, stock, tags, description] of PRODUCTS) {
    const taxClass = category === 'pantry' ? 'reduced' : 'standard';
    const details = { sku, name, description, category, tags, price, grams, taxClass };
    const { id } = db.products.insert({ ...details, active: sku !== 'CAL-23', stock, createdAt });
    db.movements.insert({ productId: id, change: stock, reason: 'opening', stock, createdAt });
  }
  for (const coupon of COUPONS) {
    const defaults = { minSubtotal: 0, maxUses: null, expiresOn: null, active: true, uses: 0 };
    db.coupons.insert({ ...defaults, ...coupon, createdAt });
  }
  for (const [day, email, country, status, quantities] of ORDERS) {
    const entries = Object.entries(quantities).map(([id, quantity]) => ({
      product: db.products.get(id),
      quantity,
    }));
    const delivery = { country, shippingMethod: 'standard' };
    const { lines, totals } = quote(entries, delivery);
    const tracking = ['shipped', 'delivered'].includes(status) ? `DHL-${day}` : null;
    const order = { email, status, ...delivery, couponCode: null, tracking, lines, totals };
    db.orders.insert({ ...order, createdAt: `${day}T10:30:00.000Z` });
  }
  for (const [productId, email, author, rating, comment, status] of REVIEWS) {
    const review = { productId, email, author, rating, comment, status };
    db.reviews.insert({ ...review, createdAt: '2024-03-15T18:00:00.000Z' });
  }
}

export function createStore() {
  const db = {
    products: new Table('Product'),
    movements: new Table('Stock movement'),
    coupons: new Table('Coupon'),
    carts: new Table('Cart'),
    orders: new Table('Order'),
    refunds: new Table('Refund'),
    reviews: new Table('Review'),
  };
  seed(db);
  return db;
}
