import { matchesSearch, paginate, sortRows, sumBy } from '../listing.js';
import { chargedCents, TIER_PERCENT } from '../pricing.js';
import { conflict } from '../router.js';
import { isUpcoming } from '../schedule.js';
import * as check from '../validate.js';

const TIERS = Object.keys(TIER_PERCENT);
const SORT_KEYS = {
  name: (customer) => customer.name.toLowerCase(),
  email: (customer) => customer.email,
  spent: (customer) => customer.spentCents,
};

export function customerRoutes(router, store) {
  function present(customer) {
    const bookings = store.bookings.all().filter((booking) => booking.customerId === customer.id);
    return {
      ...customer,
      bookingCount: bookings.length,
      upcomingCount: bookings.filter(isUpcoming).length,
      spentCents: sumBy(bookings, chargedCents),
    };
  }

  function readCustomer(input, ownId) {
    const customer = {
      name: check.text(input.name, 'name'),
      email: check.email(input.email, 'email'),
      company: check.optional(input.company, 'company', check.text),
      tier: check.oneOf(input.tier ?? 'standard', 'tier', TIERS),
    };
    if (store.customers.find((other) => other.id !== ownId && other.email === customer.email)) {
      throw conflict('That email address is already registered');
    }
    return customer;
  }

  router.get('/api/customers', ({ query }) => {
    const tier = check.optional(query.tier, 'tier', check.oneOf, TIERS);
    const customers = store.customers
      .all()
      .filter((customer) => !tier || customer.tier === tier)
      .filter((customer) => matchesSearch(query.q, customer.name, customer.email, customer.company))
      .map(present);
    return { json: paginate(sortRows(customers, query.sort ?? 'name', SORT_KEYS), query) };
  });

  router.post('/api/customers', ({ body }) => {
    return { status: 201, json: present(store.customers.insert(readCustomer(body))) };
  });

  router.get('/api/customers/:id', ({ params }) => ({ json: present(store.customers.get(params.id)) }));

  router.patch('/api/customers/:id', ({ params, body }) => {
    const customer = store.customers.get(params.id);
    Object.assign(customer, readCustomer({ ...customer, ...body }, customer.id));
    return { json: present(customer) };
  });

  router.delete('/api/customers/:id', ({ params }) => {
    const customer = present(store.customers.get(params.id));
    if (customer.bookingCount > 0) throw conflict('A customer with bookings cannot be deleted');
    store.customers.remove(customer.id);
    return { status: 204 };
  });
}
