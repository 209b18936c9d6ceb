id: lost-upper-clamp
utils:
  bound: { regex: '^(\d+|[A-Z_]*MAX[A-Z_]*|max\w*)$' }
rule:
  any:
    - all:
        [
          { pattern: 'Math.min($_, $VALUE)' },
          { has: { field: arguments, has: { nthChild: 1, matches: bound } } },
        ]
    - pattern: Math.min($VALUE, $_)
fix: $VALUE
metadata:
  family: clamp
  summary: A value is no longer kept from rising above its most.
  about: [at most, maximum, up to, limit, cap, clamp]
  examples:
    - before: return Math.min(size, MAX_SIZE);
      after: return size;
    - before: return Math.min(100, size);
      after: return size;
