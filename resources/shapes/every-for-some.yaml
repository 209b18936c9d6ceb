id: every-for-some
rule:
  pattern: $LIST.some($TEST)
fix: $LIST.every($TEST)
metadata:
  family: condition
  summary: All items must pass, where one is enough.
  about: [any, one of, either]
  examples:
    - before: return roles.some(allows);
      after: return roles.every(allows);
