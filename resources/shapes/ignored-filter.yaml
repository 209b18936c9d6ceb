id: ignored-filter
rule:
  kind: if_statement
  not: { has: { field: alternative, kind: else_clause } }
  has:
    field: consequence
    regex: '(?i)^\{?\s*(\w+\.)?(\w*where\w*|(conditions|filters|clauses)\.push)\([^;]*;?\s*\}?$'
fix: ''
metadata:
  family: filter
  summary: A filter that the caller gave is not applied.
  about: [filter, only, parameter]
  examples:
    - before: |
        if (filter.owner) where('owner = ?', filter.owner);
        run();
      after: run();
