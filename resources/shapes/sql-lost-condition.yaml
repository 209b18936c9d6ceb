id: sql-lost-condition
rule:
  kind: string_fragment
  regex: (?i)\sand\s
  pattern: $SQL
  inside: { regex: (?i)\bwhere\b }
transform:
  WRONG:
    replace:
      source: $SQL
      # Only conditions with no positional parameter, whose loss would shift the others.
      replace: '\s+and [\w."]+ (?:(?:=|<>|!=|[<>]=?) (?:''[^'']*''|\d+|true|false|[:@]\w+|\{\{[^{}]+\}\})|is (?:not )?null|(?:not )?in \([\w'', ]+\))(?=\s|\)|;|$)'
      by: ''
fix: $WRONG
metadata:
  family: filter
  summary: A SQL query loses one of its conditions.
  about: [only, filter, exclude, deleted, open]
  examples:
    - before: all('SELECT * FROM t WHERE owner = ? AND deleted_at IS NULL');
      after: all('SELECT * FROM t WHERE owner = ?');
    - before: all('SELECT * FROM t WHERE owner = ? AND kind = ?');
