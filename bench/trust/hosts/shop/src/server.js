import { createServer } from 'node:http';
import { createRouter } from './http.js';
import { shippingRoutes } from './pricing.js';
import { cartRoutes } from './routes/carts.js';
import { couponRoutes } from './routes/coupons.js';
import { orderRoutes } from './routes/orders.js';
import { productRoutes } from './routes/products.js';
import { refundRoutes } from './routes/refunds.js';
import { reportRoutes } from './routes/reports.js';
import { reviewRoutes } from './routes/reviews.js';
import { searchRoutes } from './routes/search.js';
import { stockRoutes } from './routes/stock.js';
import { createStore } from './store.js';

const db = createStore();
const router = createRouter();

router.get('/health', () => ({ status: 'ok' }));
productRoutes(router, db);
stockRoutes(router, db);
couponRoutes(router, db);
cartRoutes(router, db);
orderRoutes(router, db);
refundRoutes(router, db);
shippingRoutes(router);
reviewRoutes(router, db);
searchRoutes(router, db);
reportRoutes(router, db);

const server = createServer(router.handle);
server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Shop listening on http://127.0.0.1:${server.address().port}`);
});
