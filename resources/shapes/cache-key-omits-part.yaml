id: cache-key-omits-part
utils:
  key:
    any:
      - { kind: variable_declarator, has: { field: name, regex: '(?i)^(cache_?)?key$' } }
      - { kind: call_expression, has: { field: function, regex: '(?i)(cache|memo)\w*\.\w+$' } }
rule:
  any: [{ kind: identifier }, { kind: member_expression }]
  inside:
    kind: array
    has: { nthChild: 2 }
    inside: { matches: key, stopBy: { any: [{ kind: arrow_function }, { kind: statement_block }] } }
fix: ''
metadata:
  family: cache
  summary: A cache key leaves out a part, so different requests share one answer.
  about: [cache, stale, each, per]
  examples:
    - before: const key = JSON.stringify(['daily', zone]);
      after: const key = JSON.stringify(['daily']);
