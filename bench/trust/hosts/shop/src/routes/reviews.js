import { conflict, created, noContent } from '../http.js';
import { paginate, sortRows, sum } from '../util.js';
import * as check from '../validate.js';
import { isSale } from './orders.js';

const STATUSES = ['pending', 'approved', 'rejected'];

export function ratingOf(db, productId) {
  const reviews = db.reviews.where({ productId, status: 'approved' });
  if (reviews.length === 0) return { average: null, count: 0 };
  const stars = sum(reviews, (review) => review.rating);
  return { average: Math.round((stars * 10) / reviews.length) / 10, count: reviews.length };
}

export function reviewRoutes(router, db) {
  function present({ email, ...review }) {
    const purchases = db.orders
      .where({ email })
      .filter(isSale)
      .flatMap((order) => order.lines);
    return { ...review, verified: purchases.some((line) => line.productId === review.productId) };
  }

  router.get('/api/products/:id/reviews', ({ params, query }) => {
    const product = db.products.get(params.id);
    const status = check.oneOf(query.status || 'approved', 'status', STATUSES);
    const minRating = check.queryInteger(query, 'minRating', 1, { min: 1, max: 5 });
    const rows = db.reviews
      .where({ productId: product.id, status })
      .filter((review) => review.rating >= minRating)
      .map(present);
    return paginate(sortRows(rows, query.sort || '-createdAt', ['createdAt', 'rating']), query);
  });

  router.post('/api/products/:id/reviews', ({ params, body }) => {
    const product = db.products.get(params.id);
    if (!product.active) throw conflict('Archived products cannot be reviewed');
    const fields = {
      productId: product.id,
      email: check.email(body.email),
      author: check.text(body.author ?? '', 'author', { min: 0, max: 40 }) || 'Anonymous',
      rating: check.integer(body.rating, 'rating', { min: 1, max: 5 }),
      comment: check.text(body.comment ?? '', 'comment', { min: 0, max: 1000 }),
    };
    if (db.reviews.first({ productId: product.id, email: fields.email })) {
      throw conflict('This customer has already reviewed the product');
    }
    return created(present(db.reviews.insert({ ...fields, status: 'pending' })));
  });

  router.patch('/api/reviews/:id', ({ params, body }) => {
    const review = db.reviews.get(params.id);
    review.status = check.oneOf(body.status, 'status', ['approved', 'rejected']);
    return present(review);
  });

  router.delete('/api/reviews/:id', ({ params }) => {
    db.reviews.remove(db.reviews.get(params.id).id);
    return noContent();
  });
}
