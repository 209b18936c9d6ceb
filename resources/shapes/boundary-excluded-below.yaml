id: boundary-excluded-below
rule:
  pattern: $A >= $B
fix: $A > $B
metadata:
  family: boundary
  summary: A test for "at least" misses the value on the boundary.
  about: [at least, from, inclusive, or equal, since]
  examples:
    - before: return instant >= start;
      after: return instant > start;
