import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';

let server;
let base;

before(async () => {
  server = spawn(process.execPath, ['src/server.js'], {
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    env: { ...process.env, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  base = await new Promise((resolve, reject) => {
    server.once('error', reject);
    server.once('exit', (code) => reject(new Error(`Server exited with code ${code}`)));
    server.stdout.on('data', (chunk) => {
      const url = String(chunk).match(/http:\/\/127\.0\.0\.1:\d+/);
      if (url) resolve(url[0]);
    });
  });
});

after(() => server.kill());

const request = (method) => async (path, body) => {
  const res = await fetch(base + path, {
    method,
    headers: { 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  return { status: res.status, body: res.status === 204 ? null : await res.json() };
};
const [get, post, put, patch, del] = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].map(request);
const ids = (res) => res.body.items.map((item) => item.id);

async function cartWith(productId, quantity) {
  const path = `/api/carts/${(await post('/api/carts')).body.id}`;
  await post(`${path}/items`, { productId, quantity });
  return path;
}

async function placeOrder(productId, quantity) {
  const cart = await cartWith(productId, quantity);
  const { body } = await post(`${cart}/checkout`, { email: 'jo@example.com' });
  return `/api/orders/${body.id}`;
}

test('answers the health check', async () => {
  assert.deepEqual(await get('/health'), { status: 200, body: { status: 'ok' } });
});

test('lists products by name', async () => {
  const { body } = await get('/api/products');
  assert.equal(body.total, 11);
  assert.equal(body.items[0].name, 'Brass Pen');
});

test('filters and sorts products', async () => {
  assert.deepEqual(ids(await get('/api/products?q=mug')), [2, 1]);
  assert.deepEqual(ids(await get('/api/products?category=kitchen&sort=-price')), [3, 1, 10]);
});

test('shows a product', async () => {
  const { body } = await get('/api/products/1');
  assert.equal(body.sku, 'MUG-01');
  assert.equal(body.rating.count, 3);
  assert.equal((await get('/api/products/999')).status, 404);
});

test('creates a product', async () => {
  const res = await post('/api/products', { sku: 'JUG-01', name: 'Milk Jug', price: 1600, stock: 10 });
  assert.equal(res.status, 201);
  assert.equal(res.body.name, 'Milk Jug');
  assert.equal(res.body.stock, 10);
});

test('refuses a product without a price or with a used SKU', async () => {
  assert.equal((await post('/api/products', { sku: 'CUP-01', name: 'Cup' })).status, 400);
  assert.equal((await post('/api/products', { sku: 'MUG-01', name: 'Cup', price: 500 })).status, 409);
});

test('updates and archives a product', async () => {
  assert.equal((await patch('/api/products/11', { price: 950 })).body.price, 950);
  assert.equal((await del('/api/products/11')).body.active, false);
  assert.deepEqual(ids(await get('/api/products?q=honey')), []);
});

test('records a delivery', async () => {
  assert.equal((await post('/api/products/9/stock', { change: 8, reason: 'delivery' })).status, 201);
  const { body } = await get('/api/products/9/stock');
  assert.equal(body.stock, 20);
  assert.equal(body.items[0].reason, 'delivery');
});

test('lists products that are running low', async () => {
  assert.deepEqual(ids(await get('/api/stock/low?threshold=4')), [6, 7]);
});

test('creates and lists coupons', async () => {
  assert.equal((await post('/api/coupons', { code: 'SPRING15', type: 'percent', value: 15 })).status, 201);
  const { body } = await get('/api/coupons');
  assert.ok(body.items.some((coupon) => coupon.code === 'SPRING15'));
});

test('switches a coupon off', async () => {
  assert.equal((await patch('/api/coupons/FIVER', { active: false })).body.active, false);
});

test('prices a cart', async () => {
  const { body } = await get(await cartWith(1, 2));
  assert.deepEqual(body.totals, { subtotal: 2500, discount: 0, shipping: 490, tax: 568, total: 3558 });
});

test('changes the quantity of an item', async () => {
  const cart = await cartWith(1, 1);
  assert.equal((await patch(`${cart}/items/1`, { quantity: 3 })).body.itemCount, 3);
});

test('changes the delivery of a cart', async () => {
  const { body } = await patch(await cartWith(1, 1), { country: 'FR', shippingMethod: 'express' });
  assert.equal(body.totals.shipping, 1790);
});

test('refuses more than is in stock', async () => {
  const cart = await cartWith(1, 1);
  assert.equal((await post(`${cart}/items`, { productId: 7, quantity: 10 })).status, 409);
});

test('applies and removes a coupon', async () => {
  const cart = await cartWith(1, 2);
  assert.equal((await put(`${cart}/coupon`, { code: 'WELCOME10' })).body.totals.discount, 250);
  assert.equal((await del(`${cart}/coupon`)).body.totals.discount, 0);
});

test('refuses an expired coupon', async () => {
  assert.equal((await put(`${await cartWith(1, 2)}/coupon`, { code: 'WINTER23' })).status, 409);
});

test('checks out and takes the stock', async () => {
  const res = await post(`${await cartWith(8, 2)}/checkout`, { email: 'jo@example.com' });
  assert.equal(res.status, 201);
  assert.equal(res.body.status, 'pending');
  assert.equal((await get('/api/products/8')).body.stock, 16);
});

test('lists and shows orders', async () => {
  assert.deepEqual(ids(await get('/api/orders?email=anna@example.com')), [3, 1]);
  assert.equal((await get('/api/orders/1')).body.number, 'SO-00001');
});

test('pays, ships and delivers an order', async () => {
  const order = await placeOrder(4, 1);
  assert.equal((await post(`${order}/pay`)).body.status, 'paid');
  assert.equal((await post(`${order}/ship`, { tracking: 'DHL-123456' })).body.tracking, 'DHL-123456');
  assert.equal((await post(`${order}/deliver`)).body.status, 'delivered');
});

test('cancels an order and restores the stock', async () => {
  assert.equal((await post(`${await placeOrder(10, 3)}/cancel`)).body.status, 'cancelled');
  assert.equal((await get('/api/products/10')).body.stock, 30);
});

test('refuses to cancel a delivered order', async () => {
  assert.equal((await post('/api/orders/1/cancel')).status, 409);
});

test('refunds an item', async () => {
  const res = await post('/api/orders/1/refunds', { items: [{ productId: 4, quantity: 1 }] });
  assert.equal(res.status, 201);
  assert.equal(res.body.amount, 1273);
  assert.deepEqual(ids(await get('/api/refunds?orderId=1')), [res.body.id]);
});

test('refuses to refund an unpaid order', async () => {
  assert.equal((await post('/api/orders/6/refunds', { items: [{ productId: 9 }] })).status, 409);
});

test('lists countries and shipping rates', async () => {
  assert.equal((await get('/api/countries')).body.items.length, 4);
  const { body } = await get('/api/shipping/rates?country=FR&grams=1500');
  assert.deepEqual(body.rates[0], { method: 'standard', cost: 1240 });
});

test('publishes a review once it is approved', async () => {
  const res = await post('/api/products/5/reviews', { email: 'jo@example.com', author: 'Jo', rating: 4 });
  assert.equal(res.body.status, 'pending');
  await patch(`/api/reviews/${res.body.id}`, { status: 'approved' });
  assert.deepEqual(ids(await get('/api/products/5/reviews')), [res.body.id]);
});

test('deletes a review', async () => {
  assert.equal((await del('/api/reviews/5')).status, 204);
  assert.equal((await del('/api/reviews/5')).status, 404);
});

test('searches products', async () => {
  assert.deepEqual(ids(await get('/api/search?q=mug')), [2, 1, 3]);
  assert.equal((await get('/api/search')).status, 400);
});

test('reports sales by month', async () => {
  const { body } = await get('/api/reports/sales?from=2024-01-01&to=2024-12-31');
  assert.equal(body.orders, 4);
  assert.deepEqual(
    body.periods.map((row) => row.period),
    ['2024-02', '2024-03'],
  );
});

test('reports the best sellers', async () => {
  const { body } = await get('/api/reports/top-products');
  assert.equal(body.items[0].name, 'Stoneware Mug');
  assert.equal(body.items[0].units, 6);
});
