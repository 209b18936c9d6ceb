id: or-to-nullish
rule:
  pattern: $A || $B
constraints:
  B: { any: [{ kind: string }, { kind: number }, { kind: 'null' }, { kind: undefined }] }
fix: $A ?? $B
metadata:
  family: default
  summary: A default no longer replaces empty text, 0 or NaN.
  about: [default, empty, blank]
  examples:
    - before: return name.trim() || null;
      after: return name.trim() ?? null;
