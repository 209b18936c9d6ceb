id: nullish-to-or
rule:
  pattern: $A ?? $B
constraints:
  A: { not: { regex: ^process\.env } }
  # With these the two operators nearly always agree.
  B: { not: { regex: '^(0|false|''''|""|\[\]|\{\})$' } }
fix: $A || $B
metadata:
  family: default
  summary: A default also replaces 0, false and empty text.
  about: [default, zero, empty]
  examples:
    - before: return asked ?? 20;
      after: return asked || 20;
    - before: return count ?? 0;
    - before: return a ?? b ?? c;
