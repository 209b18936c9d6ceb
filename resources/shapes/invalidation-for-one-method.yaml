id: invalidation-for-one-method
rule:
  pattern: $METHOD !== 'GET'
constraints:
  METHOD: { regex: (?i)method$ }
fix: $METHOD === 'POST'
metadata:
  family: cache
  summary: What should follow every write follows only a POST.
  about: [cache, stale, up to date, at once, change]
  examples:
    - before: if (request.method !== 'GET') cache.clear();
      after: if (request.method === 'POST') cache.clear();
