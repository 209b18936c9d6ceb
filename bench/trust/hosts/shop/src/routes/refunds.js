import { badRequest, conflict, created } from '../http.js';
import { paginate, sum, withinDates } from '../util.js';
import * as check from '../validate.js';
import { refundedAmount } from './orders.js';
import { moveStock } from './stock.js';

const REASONS = ['unwanted', 'damaged', 'wrong-item'];

export function returnedQuantity(db, order, productId) {
  const items = db.refunds.where({ orderId: order.id }).flatMap((refund) => refund.items);
  return sum(items, (item) => (item.productId === productId ? item.quantity : 0));
}

/** What the customer paid for the first `quantity` units of a line. */
export function paidFor(line, quantity) {
  return Math.round((line.total * quantity) / line.quantity);
}

function readItem(db, order, input) {
  const productId = check.integer(input?.productId, 'productId', { min: 1 });
  const quantity = check.integer(input.quantity ?? 1, 'quantity', { min: 1 });
  const line = order.lines.find((row) => row.productId === productId);
  if (!line) throw badRequest(`Product ${productId} is not part of this order`);

  const before = returnedQuantity(db, order, productId);
  const left = line.quantity - before;
  if (quantity > left) throw conflict(`Only ${left} of ${line.name} left to refund`);
  return { productId, quantity, amount: paidFor(line, before + quantity) - paidFor(line, before) };
}

export function refundRoutes(router, db) {
  router.get('/api/refunds', ({ query }) => {
    const filter = query.orderId ? { orderId: db.orders.get(query.orderId).id } : {};
    const rows = withinDates(db.refunds.where(filter), query).reverse();
    return { amount: sum(rows, (refund) => refund.amount), ...paginate(rows, query) };
  });

  router.post('/api/orders/:id/refunds', ({ params, body }) => {
    const order = db.orders.get(params.id);
    if (order.status !== 'shipped' && order.status !== 'delivered') {
      throw conflict('Only shipped or delivered orders can be refunded');
    }
    const reason = check.oneOf(body.reason ?? 'unwanted', 'reason', REASONS);
    const restock = check.boolean(body.restock ?? reason !== 'damaged', 'restock');
    const items = check.list(body.items, 'items', { min: 1 }).map((row) => readItem(db, order, row));
    if (new Set(items.map((item) => item.productId)).size !== items.length) {
      throw badRequest('List each product only once');
    }

    // The refund that returns the last unit also pays back the shipping.
    const unitsLeft = sum(order.lines, (line) => line.quantity - returnedQuantity(db, order, line.productId));
    const isLast = sum(items, (item) => item.quantity) === unitsLeft;
    const amount = isLast
      ? order.totals.total - refundedAmount(db, order)
      : sum(items, (item) => item.amount);

    if (restock) {
      for (const item of items) moveStock(db, db.products.get(item.productId), item.quantity, 'return');
    }
    return created(db.refunds.insert({ orderId: order.id, reason, items, amount }));
  });
}
