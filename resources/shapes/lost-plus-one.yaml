id: lost-plus-one
rule:
  any: [{ pattern: $A + 1 }, { pattern: $A - 1 }]
fix: $A
metadata:
  family: off-by-one
  summary: A count, page or index is off by one.
  about: [first page, next, previous, inclusive, both, last]
  examples:
    - before: const start = (page - 1) * size;
      after: const start = page * size;
