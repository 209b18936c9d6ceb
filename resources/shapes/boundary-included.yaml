id: boundary-included
rule:
  pattern: $A < $B
  not: { inside: { kind: for_statement } }
fix: $A <= $B
metadata:
  family: boundary
  summary: A test for "less than" also takes the value on the boundary.
  about: [before, less than, below, under, exclusive, at least]
  examples:
    - before: return due < today;
      after: return due <= today;
    - before: for (let i = 0; i < n; i++) use(i);
