import { dayOf, sum, withinDates } from '../util.js';
import * as check from '../validate.js';
import { isSale, refundedAmount } from './orders.js';
import { paidFor, returnedQuantity } from './refunds.js';

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return [...groups];
}

export function reportRoutes(router, db) {
  const salesIn = (query) => withinDates(db.orders.all().filter(isSale), query);

  function summarise(orders) {
    const gross = sum(orders, (order) => order.totals.total);
    const refunded = sum(orders, (order) => refundedAmount(db, order));
    return {
      orders: orders.length,
      gross,
      tax: sum(orders, (order) => order.totals.tax),
      refunded,
      net: gross - refunded,
      averageOrder: orders.length === 0 ? 0 : Math.round(gross / orders.length),
    };
  }

  router.get('/api/reports/sales', ({ query }) => {
    const by = check.oneOf(query.by || 'month', 'by', ['day', 'month']);
    const orders = salesIn(query);
    const periodOf = ({ createdAt }) => (by === 'day' ? dayOf(createdAt) : createdAt.slice(0, 7));
    const periods = groupBy(orders, periodOf)
      .map(([period, rows]) => ({ period, ...summarise(rows) }))
      .sort((a, b) => a.period.localeCompare(b.period));
    return { ...summarise(orders), periods };
  });

  router.get('/api/reports/top-products', ({ query }) => {
    const by = check.oneOf(query.by || 'units', 'by', ['units', 'revenue']);
    const limit = check.queryInteger(query, 'limit', 5, { min: 1, max: 50 });
    const kept = salesIn(query).flatMap((order) =>
      order.lines.map((line) => {
        const returned = returnedQuantity(db, order, line.productId);
        const revenue = line.total - paidFor(line, returned);
        return { productId: line.productId, units: line.quantity - returned, revenue };
      }),
    );
    const items = groupBy(kept, (line) => line.productId)
      .map(([productId, lines]) => ({
        productId,
        name: db.products.get(productId).name,
        units: sum(lines, (line) => line.units),
        revenue: sum(lines, (line) => line.revenue),
      }))
      .filter((row) => row.units > 0)
      .sort((a, b) => b[by] - a[by] || a.productId - b.productId);
    return { items: items.slice(0, limit) };
  });
}
