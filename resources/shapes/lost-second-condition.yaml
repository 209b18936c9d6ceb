id: lost-second-condition
utils:
  test:
    any:
      - { kind: unary_expression, regex: ^! }
      - { kind: binary_expression, has: { field: operator, regex: '^([=!]==?|[<>]=?)$' } }
rule:
  any: [{ pattern: $KEPT && $LOST }, { pattern: $KEPT || $LOST }]
constraints:
  LOST: { matches: test, not: { regex: '^typeof ' } }
fix: $KEPT
metadata:
  family: condition
  summary: A condition loses its last part.
  about: [only, unless, both, must]
  examples:
    - before: return at >= start && at < end;
      after: return at >= start;
    - before: return name || 'none';
