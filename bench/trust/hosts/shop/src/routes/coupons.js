import { conflict, created, notFound } from '../http.js';
import { paginate, sortRows } from '../util.js';
import * as check from '../validate.js';

export function findCoupon(db, code) {
  const coupon = db.coupons.first({ code: check.code(code, 'code') });
  if (!coupon) throw notFound('Coupon');
  return coupon;
}

function readLimits({ minSubtotal = 0, maxUses = null, expiresOn = null, active = true }) {
  return {
    minSubtotal: check.integer(minSubtotal, 'minSubtotal'),
    maxUses: maxUses === null ? null : check.integer(maxUses, 'maxUses', { min: 1 }),
    expiresOn: expiresOn === null ? null : check.date(expiresOn, 'expiresOn'),
    active: check.boolean(active, 'active'),
  };
}

export function couponRoutes(router, db) {
  router.get('/api/coupons', ({ query }) => {
    return paginate(sortRows(db.coupons.all(), query.sort || 'code', ['code', 'uses']), query);
  });

  router.post('/api/coupons', ({ body }) => {
    const code = check.code(body.code, 'code');
    const type = check.oneOf(body.type ?? 'percent', 'type', ['percent', 'fixed']);
    const max = type === 'percent' ? 100 : 50_000;
    const value = check.integer(body.value, 'value', { min: 1, max });
    const limits = readLimits(body);
    if (db.coupons.first({ code })) throw conflict(`Coupon ${code} already exists`);
    return created(db.coupons.insert({ code, type, value, ...limits, uses: 0 }));
  });

  router.patch('/api/coupons/:code', ({ params, body }) => {
    const coupon = findCoupon(db, params.code);
    return Object.assign(coupon, readLimits({ ...coupon, ...body }));
  });
}
