id: lost-first-condition
rule:
  any: [{ pattern: $LOST && $KEPT }, { pattern: $LOST || $KEPT }]
constraints:
  # Without a test of type or presence the code would only crash.
  LOST:
    kind: binary_expression
    has: { field: operator, regex: '^([=!]==?|[<>]=?)$' }
    not: { regex: '^typeof |undefined$' }
fix: $KEPT
metadata:
  family: condition
  summary: A condition loses its first part.
  about: [only, unless, both, must]
  examples:
    - before: return other.id !== id && other.name === name;
      after: return other.name === name;
    - before: return typeof name === 'string' && name.trim();
