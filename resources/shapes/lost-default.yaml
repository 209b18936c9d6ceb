id: lost-default
rule:
  pattern: $A ?? $B
constraints:
  A: { not: { regex: ^process\.env } }
  # Without a list or an object the code would only crash.
  B: { not: { any: [{ kind: array }, { kind: object }] } }
fix: $A
metadata:
  family: default
  summary: A missing value no longer gets its default.
  about: [default, optional, omitted, missing]
  examples:
    - before: return (estimate ?? 0) - spent;
      after: return estimate - spent;
