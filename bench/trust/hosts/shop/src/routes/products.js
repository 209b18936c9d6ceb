import { badRequest, conflict, created } from '../http.js';
import { fold, paginate, slugify, sortRows } from '../util.js';
import * as check from '../validate.js';
import { ratingOf } from './reviews.js';
import { moveStock } from './stock.js';

const MAX_TAGS = 8;

function label(value, field) {
  const slug = slugify(check.text(value, field, { max: 30 }));
  if (!slug) throw badRequest(`${field} must contain a letter or a digit`);
  return slug;
}

function readTags(value) {
  const tags = check.list(value, 'tags', { max: MAX_TAGS }).map((tag) => label(tag, 'tag'));
  return [...new Set(tags)];
}

function readProduct(input) {
  return {
    sku: check.code(input.sku, 'sku'),
    name: check.text(input.name, 'name', { min: 2, max: 80 }),
    description: check.text(input.description ?? '', 'description', { min: 0, max: 500 }),
    category: label(input.category ?? 'general', 'category'),
    tags: readTags(input.tags ?? []),
    price: check.integer(input.price, 'price', { min: 1 }),
    grams: check.integer(input.grams ?? 250, 'grams', { min: 1, max: 30_000 }),
    taxClass: check.oneOf(input.taxClass ?? 'standard', 'taxClass', ['standard', 'reduced']),
    active: check.boolean(input.active ?? true, 'active'),
  };
}

export function productRoutes(router, db) {
  const present = (product) => ({ ...product, rating: ratingOf(db, product.id) });

  function assertSkuFree(sku, ownId) {
    const other = db.products.first({ sku });
    if (other && other.id !== ownId) throw conflict(`SKU ${sku} is already in use`);
  }

  router.get('/api/products', ({ query }) => {
    const minPrice = check.queryInteger(query, 'minPrice', 0);
    const maxPrice = check.queryInteger(query, 'maxPrice', Infinity);
    if (minPrice > maxPrice) throw badRequest('minPrice must not be above maxPrice');

    let rows = db.products.where({ active: !check.queryFlag(query, 'archived') });
    rows = rows.filter((row) => row.price >= minPrice && row.price <= maxPrice);
    if (query.q) {
      const needle = fold(query.q.trim());
      rows = rows.filter((row) => fold(row.name).includes(needle) || fold(row.sku).includes(needle));
    }
    if (query.category) rows = rows.filter((row) => row.category === slugify(query.category));
    if (query.tag) rows = rows.filter((row) => row.tags.includes(slugify(query.tag)));
    if (check.queryFlag(query, 'inStock')) rows = rows.filter((row) => row.stock > 0);

    const page = paginate(sortRows(rows, query.sort || 'name', ['name', 'price', 'stock']), query);
    return { ...page, items: page.items.map(present) };
  });

  router.get('/api/products/:id', ({ params }) => present(db.products.get(params.id)));

  router.post('/api/products', ({ body }) => {
    const fields = readProduct(body);
    const stock = check.integer(body.stock ?? 0, 'stock', { max: 10_000 });
    assertSkuFree(fields.sku);
    const product = db.products.insert({ ...fields, stock: 0 });
    if (stock > 0) moveStock(db, product, stock, 'opening');
    return created(present(product));
  });

  router.patch('/api/products/:id', ({ params, body }) => {
    const product = db.products.get(params.id);
    if (body.stock !== undefined) throw badRequest('Change stock with a stock movement');
    const fields = readProduct({ ...product, ...body });
    assertSkuFree(fields.sku, product.id);
    return present(Object.assign(product, fields));
  });

  // Orders keep pointing at their products, so a product is archived rather than removed.
  router.delete('/api/products/:id', ({ params }) => {
    const product = db.products.get(params.id);
    product.active = false;
    return present(product);
  });
}
