import { conflict, created } from '../http.js';
import { paginate, sortRows, sum, withinDates } from '../util.js';
import * as check from '../validate.js';
import { openCart, priceCart } from './carts.js';
import { findCoupon } from './coupons.js';
import { assertAvailable, moveStock } from './stock.js';

const NEXT_STATUSES = {
  pending: ['paid', 'cancelled'],
  paid: ['shipped', 'cancelled'],
  shipped: ['delivered'],
  delivered: [],
  cancelled: [],
};

export const isSale = (order) => ['paid', 'shipped', 'delivered'].includes(order.status);

export function refundedAmount(db, order) {
  return sum(db.refunds.where({ orderId: order.id }), (refund) => refund.amount);
}

function advance(order, status) {
  if (!NEXT_STATUSES[order.status].includes(status)) {
    throw conflict(`A ${order.status} order cannot become ${status}`);
  }
  order.status = status;
}

export function orderRoutes(router, db) {
  const numberOf = (order) => `SO-${String(order.id).padStart(5, '0')}`;
  const present = (order) => ({ ...order, number: numberOf(order), refunded: refundedAmount(db, order) });

  router.get('/api/orders', ({ query }) => {
    const filter = {};
    if (query.status) filter.status = check.oneOf(query.status, 'status', Object.keys(NEXT_STATUSES));
    if (query.email) filter.email = check.email(query.email);
    const rows = withinDates(db.orders.where(filter), query).map((order) => ({
      id: order.id,
      number: numberOf(order),
      email: order.email,
      status: order.status,
      itemCount: sum(order.lines, (line) => line.quantity),
      total: order.totals.total,
      createdAt: order.createdAt,
    }));
    return paginate(sortRows(rows, query.sort || '-createdAt', ['createdAt', 'total']), query);
  });

  router.get('/api/orders/:id', ({ params }) => present(db.orders.get(params.id)));

  router.post('/api/carts/:id/checkout', ({ params, body }) => {
    const cart = openCart(db, params.id);
    const email = check.email(body.email);
    const { lines, totals, couponProblem } = priceCart(db, cart);
    if (lines.length === 0) throw conflict('Cart is empty');
    if (couponProblem) throw conflict(couponProblem);
    for (const line of lines) assertAvailable(db.products.get(line.productId), line.quantity);

    for (const line of lines) moveStock(db, db.products.get(line.productId), -line.quantity, 'sale');
    if (cart.couponCode) findCoupon(db, cart.couponCode).uses += 1;
    const order = db.orders.insert({
      email,
      status: 'pending',
      country: cart.country,
      shippingMethod: cart.shippingMethod,
      couponCode: cart.couponCode,
      tracking: null,
      lines,
      totals,
    });
    cart.orderId = order.id;
    return created(present(order));
  });

  router.post('/api/orders/:id/pay', ({ params }) => {
    const order = db.orders.get(params.id);
    advance(order, 'paid');
    return present(order);
  });

  router.post('/api/orders/:id/ship', ({ params, body }) => {
    const order = db.orders.get(params.id);
    const tracking = check.text(body.tracking, 'tracking', { min: 6, max: 40 });
    advance(order, 'shipped');
    order.tracking = tracking.toUpperCase();
    return present(order);
  });

  router.post('/api/orders/:id/deliver', ({ params }) => {
    const order = db.orders.get(params.id);
    advance(order, 'delivered');
    return present(order);
  });

  router.post('/api/orders/:id/cancel', ({ params }) => {
    const order = db.orders.get(params.id);
    const wasPaid = order.status === 'paid';
    advance(order, 'cancelled');
    for (const line of order.lines) {
      moveStock(db, db.products.get(line.productId), line.quantity, 'cancellation');
    }
    if (order.couponCode) findCoupon(db, order.couponCode).uses -= 1;
    if (wasPaid) {
      const amount = order.totals.total;
      db.refunds.insert({ orderId: order.id, reason: 'cancelled', items: [], amount });
    }
    return present(order);
  });
}
