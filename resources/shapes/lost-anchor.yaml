id: lost-anchor
rule:
  kind: regex_pattern
  regex: ^\^.*[^\\]\$$
  pattern: $PATTERN
transform:
  OPEN: { replace: { source: $PATTERN, replace: \$$, by: '' } }
fix: $OPEN
metadata:
  family: validation
  summary: A pattern checks only how text begins, so anything may follow.
  about: [must be, format, valid, invalid]
  examples:
    - before: return /^\d+$/.test(id);
      after: return /^\d+/.test(id);
