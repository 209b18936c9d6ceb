id: truthy-for-present
rule:
  any:
    - pattern: $A !== undefined
    - pattern: $A !== null
    - pattern: $A != null
  inside:
    any:
      - { kind: parenthesized_expression, inside: { kind: if_statement } }
      - { kind: ternary_expression }
fix: $A
metadata:
  family: default
  summary: A value of 0, false, null or empty text is ignored as if it had not been given.
  about: [zero, empty, 'false', none, 'null']
  examples:
    - before: if (filter.owner !== undefined) narrow();
      after: if (filter.owner) narrow();
