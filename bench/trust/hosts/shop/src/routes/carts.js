import { badRequest, conflict, created, notFound } from '../http.js';
import { countryCode, couponProblem, quote, shippingMethods } from '../pricing.js';
import { sum } from '../util.js';
import * as check from '../validate.js';
import { findCoupon } from './coupons.js';
import { assertAvailable } from './stock.js';

const MAX_QUANTITY = 20;

export function openCart(db, id) {
  const cart = db.carts.get(id);
  if (cart.orderId !== null) throw conflict('Cart is already checked out');
  return cart;
}

export function priceCart(db, cart) {
  const entries = cart.items.map(({ productId, quantity }) => ({
    product: db.products.get(productId),
    quantity,
  }));
  const coupon = cart.couponCode ? findCoupon(db, cart.couponCode) : null;
  return quote(entries, { country: cart.country, shippingMethod: cart.shippingMethod, coupon });
}

function readDelivery(input) {
  const country = countryCode(input.country);
  const method = input.shippingMethod ?? 'standard';
  return { country, shippingMethod: check.oneOf(method, 'shippingMethod', shippingMethods(country)) };
}

function findItem(cart, productId) {
  const item = cart.items.find((row) => row.productId === Number(productId));
  if (!item) throw notFound('Cart item');
  return item;
}

export function cartRoutes(router, db) {
  function present(cart) {
    const { items, ...fields } = cart;
    const itemCount = sum(items, (item) => item.quantity);
    if (cart.orderId === null) return { ...fields, itemCount, ...priceCart(db, cart) };
    const { lines, totals } = db.orders.get(cart.orderId);
    return { ...fields, itemCount, lines, totals, couponProblem: null };
  }

  router.post('/api/carts', ({ body }) => {
    const fields = { ...readDelivery(body), items: [], couponCode: null, orderId: null };
    return created(present(db.carts.insert(fields)));
  });

  router.get('/api/carts/:id', ({ params }) => present(db.carts.get(params.id)));

  router.patch('/api/carts/:id', ({ params, body }) => {
    const cart = openCart(db, params.id);
    return present(Object.assign(cart, readDelivery({ ...cart, ...body })));
  });

  router.post('/api/carts/:id/items', ({ params, body }) => {
    const cart = openCart(db, params.id);
    const product = db.products.get(check.integer(body.productId, 'productId', { min: 1 }));
    const added = check.integer(body.quantity ?? 1, 'quantity', { min: 1, max: MAX_QUANTITY });
    const item = cart.items.find((row) => row.productId === product.id);
    const quantity = (item?.quantity ?? 0) + added;
    if (quantity > MAX_QUANTITY) throw badRequest(`At most ${MAX_QUANTITY} of a product per cart`);
    assertAvailable(product, quantity);

    if (item) item.quantity = quantity;
    else cart.items.push({ productId: product.id, quantity });
    return present(cart);
  });

  router.patch('/api/carts/:id/items/:productId', ({ params, body }) => {
    const cart = openCart(db, params.id);
    const item = findItem(cart, params.productId);
    const quantity = check.integer(body.quantity, 'quantity', { max: MAX_QUANTITY });
    if (quantity === 0) {
      cart.items = cart.items.filter((row) => row !== item);
    } else {
      assertAvailable(db.products.get(item.productId), quantity);
      item.quantity = quantity;
    }
    return present(cart);
  });

  router.put('/api/carts/:id/coupon', ({ params, body }) => {
    const cart = openCart(db, params.id);
    const coupon = findCoupon(db, body.code);
    const problem = couponProblem(coupon, priceCart(db, cart).totals.subtotal);
    if (problem) throw conflict(problem);
    cart.couponCode = coupon.code;
    return present(cart);
  });

  router.delete('/api/carts/:id/coupon', ({ params }) => {
    const cart = openCart(db, params.id);
    cart.couponCode = null;
    return present(cart);
  });
}
