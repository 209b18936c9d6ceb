id: orm-boundary-excluded
rule:
  kind: property_identifier
  regex: ^\$?[gl]te$
  pattern: $KEY
  inside: { kind: pair, field: key }
transform:
  STRICT: { replace: { source: $KEY, replace: e$, by: '' } }
fix: $STRICT
metadata:
  family: boundary
  summary: A range in an ORM query misses the rows on its boundary.
  about: [inclusive, from, to, between, range]
  examples:
    - before: 'find({ at: { gte: start } });'
      after: 'find({ at: { gt: start } });'
