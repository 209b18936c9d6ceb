import * as check from './validate.js';
import { allocate, dayOf, now, percentOf, sum } from './util.js';

export const COUNTRIES = {
  DE: { name: 'Germany', zone: 'domestic', tax: { standard: 19, reduced: 7 } },
  FR: { name: 'France', zone: 'europe', tax: { standard: 20, reduced: 5.5 } },
  NL: { name: 'Netherlands', zone: 'europe', tax: { standard: 21, reduced: 9 } },
  US: { name: 'United States', zone: 'world', tax: { standard: 0, reduced: 0 } },
};

const ZONES = {
  domestic: { base: 490, perExtraKg: 100, freeFrom: 5000, express: true },
  europe: { base: 990, perExtraKg: 250, freeFrom: 12000, express: true },
  world: { base: 1990, perExtraKg: 700, freeFrom: null, express: false },
};

const EXPRESS_SURCHARGE = 800;

export function countryCode(value = 'DE') {
  return check.oneOf(check.text(value, 'country').toUpperCase(), 'country', Object.keys(COUNTRIES));
}

export function shippingMethods(country) {
  return ZONES[COUNTRIES[country].zone].express ? ['standard', 'express'] : ['standard'];
}

export function shippingCost(country, method, grams, goodsValue) {
  const zone = ZONES[COUNTRIES[country].zone];
  const extraKg = Math.max(0, Math.ceil(grams / 1000) - 1);
  const cost = zone.base + extraKg * zone.perExtraKg;
  if (method === 'express') return cost + EXPRESS_SURCHARGE;
  return zone.freeFrom !== null && goodsValue >= zone.freeFrom ? 0 : cost;
}

/** Says why the coupon cannot be used, or null if it can. */
export function couponProblem(coupon, subtotal) {
  if (!coupon.active) return 'Coupon is not active';
  if (coupon.expiresOn && coupon.expiresOn < dayOf(now())) return 'Coupon has expired';
  if (coupon.maxUses !== null && coupon.uses >= coupon.maxUses) return 'Coupon is used up';
  if (subtotal < coupon.minSubtotal) return `Coupon needs a subtotal of ${coupon.minSubtotal}`;
  return null;
}

function discountFor(coupon, subtotal) {
  if (coupon.type === 'percent') return percentOf(subtotal, coupon.value);
  return Math.min(coupon.value, subtotal);
}

/** Prices entries of { product, quantity } for delivery to a country. */
export function quote(entries, { country, shippingMethod, coupon }) {
  const rates = COUNTRIES[country].tax;
  const amounts = entries.map(({ product, quantity }) => product.price * quantity);
  const subtotal = sum(amounts, (amount) => amount);
  const problem = coupon ? couponProblem(coupon, subtotal) : null;
  const discount = coupon && !problem ? discountFor(coupon, subtotal) : 0;
  const shares = allocate(discount, amounts);

  const lines = entries.map(({ product, quantity }, index) => {
    const net = amounts[index] - shares[index];
    const tax = percentOf(net, rates[product.taxClass]);
    return {
      productId: product.id,
      name: product.name,
      unitPrice: product.price,
      quantity,
      discount: shares[index],
      tax,
      total: net + tax,
    };
  });

  const goods = subtotal - discount;
  const grams = sum(entries, ({ product, quantity }) => product.grams * quantity);
  const shipping = lines.length === 0 ? 0 : shippingCost(country, shippingMethod, grams, goods);
  const tax = sum(lines, (line) => line.tax) + percentOf(shipping, rates.standard);
  const totals = { subtotal, discount, shipping, tax, total: goods + shipping + tax };
  return { lines, totals, couponProblem: problem };
}

export function shippingRoutes(router) {
  router.get('/api/countries', () => ({
    items: Object.entries(COUNTRIES).map(([code, country]) => ({ code, ...country })),
  }));

  router.get('/api/shipping/rates', ({ query }) => {
    const country = countryCode(query.country);
    const grams = check.queryInteger(query, 'grams', 1000, { min: 1 });
    const value = check.queryInteger(query, 'value', 0);
    const rates = shippingMethods(country).map((method) => ({
      method,
      cost: shippingCost(country, method, grams, value),
    }));
    return { country, grams, rates };
  });
}
