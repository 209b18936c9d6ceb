id: lost-tie-break
rule:
  pattern: $FIRST || $_
  inside:
    stopBy: { kind: arrow_function }
    kind: arrow_function
    any:
      - inside: { kind: arguments, inside: { has: { field: function, regex: \.(sort|toSorted)$ } } }
      - has: { field: parameters, regex: '^\(a\b.*, b\b' }
constraints:
  FIRST: { any: [{ kind: call_expression }, { pattern: $_ - $_ }, { pattern: $_ || $_ }] }
fix: $FIRST
metadata:
  family: order
  summary: Items that tie are left in whatever order they came.
  about: [tie, then by, sort, order]
  examples:
    - before: list.sort((a, b) => b.count - a.count || a.id - b.id);
      after: list.sort((a, b) => b.count - a.count);
