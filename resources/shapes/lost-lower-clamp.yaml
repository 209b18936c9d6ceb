id: lost-lower-clamp
utils:
  bound: { regex: '^(-?\d+|[A-Z_]*MIN[A-Z_]*|min\w*|earliest)$' }
rule:
  any:
    - all:
        [
          { pattern: 'Math.max($_, $VALUE)' },
          { has: { field: arguments, has: { nthChild: 1, matches: bound } } },
        ]
    - pattern: Math.max($VALUE, $_)
fix: $VALUE
metadata:
  family: clamp
  summary: A value is no longer kept from falling below its least.
  about: [at least, minimum, never below, negative, clamp]
  examples:
    - before: return 2 * Math.max(0, total - used);
      after: return 2 * (total - used);
    - before: return Math.max(page, 1);
      after: return page;
