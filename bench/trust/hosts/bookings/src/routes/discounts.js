import { flagParam, paginate, sortRows } from '../listing.js';
import { countUses } from '../pricing.js';
import { badRequest, conflict, notFound } from '../router.js';
import * as check from '../validate.js';

const SORT_KEYS = { code: (discount) => discount.code, uses: (discount) => discount.uses };

export function getDiscount(store, code) {
  const discount = store.discounts.find((row) => row.code === code.toUpperCase());
  if (!discount) throw notFound('Discount code not found');
  return discount;
}

function readDiscount(input) {
  const code = check.text(input.code, 'code').toUpperCase();
  if (!/^[A-Z0-9]{3,16}$/.test(code)) throw badRequest('code must be 3 to 16 letters or digits');
  const kind = check.oneOf(input.kind ?? 'percent', 'kind', ['percent', 'fixed']);
  return {
    code,
    kind,
    value: check.integer(input.value, 'value', 1, kind === 'percent' ? 100 : 100_000),
    minSpendCents: check.integer(input.minSpendCents ?? 0, 'minSpendCents', 0),
    maxUses: check.optional(input.maxUses, 'maxUses', check.integer),
    expiresOn: check.optional(input.expiresOn, 'expiresOn', check.date),
    active: true,
  };
}

export function discountRoutes(router, store) {
  function present(discount) {
    const uses = countUses(store, discount.code);
    return { ...discount, uses, usesLeft: discount.maxUses === null ? null : discount.maxUses - uses };
  }

  router.get('/api/discounts', ({ query }) => {
    const active = flagParam(query, 'active');
    const discounts = store.discounts
      .all()
      .filter((discount) => active === null || discount.active === active);
    return { json: paginate(sortRows(discounts.map(present), query.sort ?? 'code', SORT_KEYS), query) };
  });

  router.post('/api/discounts', ({ body }) => {
    const discount = readDiscount(body);
    if (store.discounts.find((other) => other.code === discount.code)) {
      throw conflict(`${discount.code} already exists`);
    }
    return { status: 201, json: present(store.discounts.insert(discount)) };
  });

  router.get('/api/discounts/:code', ({ params }) => ({ json: present(getDiscount(store, params.code)) }));

  router.post('/api/discounts/:code/deactivate', ({ params }) => {
    const discount = getDiscount(store, params.code);
    discount.active = false;
    return { json: present(discount) };
  });
}
