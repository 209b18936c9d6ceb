id: sql-boundary-included
rule:
  kind: string_fragment
  regex: '[\w")] [<>] [?$:@{]'
  pattern: $SQL
transform:
  WRONG: { replace: { source: $SQL, replace: '(?<=[\w")] )([<>])(?= [?$:@{])', by: $1= } }
fix: $WRONG
metadata:
  family: boundary
  summary: A range in SQL also takes the rows on a boundary that it should leave out.
  about: [exclusive, before, after, range]
  examples:
    - before: where('created_at < ?', end);
      after: where('created_at <= ?', end);
