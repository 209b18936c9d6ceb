import { badRequest, conflict, created } from '../http.js';
import { paginate, sortRows } from '../util.js';
import * as check from '../validate.js';

const LOW_STOCK = 5;
const REASONS = ['delivery', 'damage', 'correction'];

export function assertAvailable(product, quantity) {
  if (!product.active) throw conflict(`${product.name} is no longer sold`);
  if (quantity > product.stock) throw conflict(`Only ${product.stock} of ${product.name} in stock`);
}

export function moveStock(db, product, change, reason) {
  if (product.stock + change < 0) throw conflict('Stock cannot go below zero');
  product.stock += change;
  return db.movements.insert({ productId: product.id, change, reason, stock: product.stock });
}

export function stockRoutes(router, db) {
  router.get('/api/stock/low', ({ query }) => {
    const threshold = check.queryInteger(query, 'threshold', LOW_STOCK);
    const low = db.products.where({ active: true }).filter((row) => row.stock <= threshold);
    const rows = low.map(({ id, sku, name, stock }) => ({ id, sku, name, stock }));
    return { threshold, items: sortRows(rows, 'stock', ['stock']) };
  });

  router.get('/api/products/:id/stock', ({ params, query }) => {
    const product = db.products.get(params.id);
    const movements = db.movements.where({ productId: product.id }).reverse();
    return { stock: product.stock, ...paginate(movements, query) };
  });

  router.post('/api/products/:id/stock', ({ params, body }) => {
    const product = db.products.get(params.id);
    const change = check.integer(body.change, 'change', { min: -10_000, max: 10_000 });
    const reason = check.oneOf(body.reason ?? 'correction', 'reason', REASONS);
    if (change === 0) throw badRequest('change must not be zero');
    if (reason === 'delivery' && change < 0) throw badRequest('A delivery must add stock');
    if (reason === 'damage' && change > 0) throw badRequest('Damage must remove stock');
    return created(moveStock(db, product, change, reason));
  });
}
