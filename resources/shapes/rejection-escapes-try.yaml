id: rejection-escapes-try
rule:
  pattern: await $CALL
  inside: { kind: return_statement, inside: { inside: { kind: try_statement, field: body } } }
fix: $CALL
metadata:
  family: async
  summary: A promise leaves its `try` unawaited, so `catch` misses its failure and `finally` runs too soon.
  about: [error, fail, after]
  examples:
    - before: try { return await load(); } finally { reset(); }
      after: try { return load(); } finally { reset(); }
