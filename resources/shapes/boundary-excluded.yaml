id: boundary-excluded
rule:
  pattern: $A <= $B
fix: $A < $B
metadata:
  family: boundary
  summary: A test for "at most" misses the value on the boundary.
  about: [at most, up to, inclusive, or equal, through]
  examples:
    - before: return size <= limit;
      after: return size < limit;
