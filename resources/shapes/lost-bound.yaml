id: lost-bound
rule:
  pattern: $SCHEMA.$METHOD($BOUND)
constraints:
  METHOD: { regex: ^(min|max|gte|lte)$ }
  BOUND: { kind: number }
  SCHEMA: { not: { regex: ^(Math|_)$ } }
fix: $SCHEMA
metadata:
  family: validation
  summary: A schema no longer holds a value to its limit.
  about: [at most, at least, maximum, minimum, characters, limit]
  examples:
    - before: return z.string().min(1).max(80);
      after: ['return z.string().max(80);', 'return z.string().min(1);']
    - before: return Math.max(3);
