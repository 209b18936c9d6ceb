id: lost-invalidation
utils:
  invalidates:
    kind: expression_statement
    regex: '(?i)^(await )?([\w.#]*(cache|redis|memo)[\w.]*\??\.(clear|del|delete|remove|reset|flush\w*)|[\w.#]*(invalidate|revalidate|evict)\w*)\('
rule:
  any:
    - matches: invalidates
    - kind: if_statement
      has: { field: consequence, matches: invalidates }
      not: { has: { kind: else_clause } }
fix: ''
metadata:
  family: cache
  summary: A write no longer clears the cache, so reads stay as they were.
  about: [cache, stale, up to date, at once, fresh]
  examples:
    - before: |
        save(task);
        // Totals depend on it.
        cache.clear();
      after: save(task);
