id: sql-boundary-excluded
rule:
  kind: string_fragment
  regex: '[\w")] [<>]= ([?$:@{]|$)'
  pattern: $SQL
transform:
  WRONG: { replace: { source: $SQL, replace: '(?<=[\w")] [<>])=(?= (?:[?$:@{]|$))', by: '' } }
fix: $WRONG
metadata:
  family: boundary
  summary: A range in SQL misses the rows on its boundary.
  about: [inclusive, from, to, between, range, on or]
  examples:
    - before: where('due >= ? AND due <= ?');
      after: ["where('due > ? AND due <= ?');", "where('due >= ? AND due < ?');"]
