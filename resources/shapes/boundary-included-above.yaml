id: boundary-included-above
rule:
  pattern: $A > $B
  # No one takes an empty list for a full one.
  not: { regex: '\.(length|size) > 0$' }
fix: $A >= $B
metadata:
  family: boundary
  summary: A test for "more than" also takes the value on the boundary.
  about: [after, more than, greater, above, over, at most, up to]
  examples:
    - before: return length > max;
      after: return length >= max;
    - before: return items.length > 0;
