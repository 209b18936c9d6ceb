import { badRequest } from '../http.js';
import { paginate, sum, words } from '../util.js';
import * as check from '../validate.js';

const STOP_WORDS = new Set(['a', 'an', 'and', 'for', 'of', 'the', 'with']);

function scoreTerm(product, term) {
  const matches = (value) => words(value).some((word) => word.startsWith(term));
  if (words(product.name).includes(term)) return 5;
  if (matches(product.name)) return 3;
  if (product.tags.some(matches) || matches(product.category)) return 2;
  return matches(product.description) ? 1 : 0;
}

export function searchRoutes(router, db) {
  router.get('/api/search', ({ query }) => {
    const phrase = check.text(query.q ?? '', 'q', { min: 2, max: 80 });
    const terms = [...new Set(words(phrase))].filter((word) => !STOP_WORDS.has(word));
    if (terms.length === 0) throw badRequest('q has no words to search for');

    const hits = [];
    for (const product of db.products.where({ active: true })) {
      const scores = terms.map((term) => scoreTerm(product, term));
      if (scores.includes(0)) continue;
      const { id, name, price, stock } = product;
      hits.push({ id, name, price, inStock: stock > 0, score: sum(scores, (score) => score) });
    }
    hits.sort((a, b) => b.score - a.score || b.inStock - a.inStock || a.name.localeCompare(b.name, 'en'));
    return { terms, ...paginate(hits, query) };
  });
}
