id: falsy-for-missing
rule:
  any:
    - pattern: $A === undefined
    - pattern: $A === null
    - pattern: $A == null
  # Beside a test of type it makes no difference.
  not: { inside: { kind: binary_expression, regex: 'isArray|typeof ' } }
fix: '!$A'
constraints:
  A: { any: [{ kind: identifier }, { kind: member_expression }, { kind: subscript_expression }] }
metadata:
  family: default
  summary: 0, false and empty text are taken for a missing value.
  about: [zero, empty, 'false', 'null', missing]
  examples:
    - before: if (body.count === undefined) fail();
      after: if (!body.count) fail();
