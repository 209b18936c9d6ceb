id: orm-boundary-included
rule:
  kind: property_identifier
  regex: ^\$?[gl]t$
  pattern: $KEY
  inside: { kind: pair, field: key }
transform:
  LOOSE: { replace: { source: $KEY, replace: t$, by: te } }
fix: $LOOSE
metadata:
  family: boundary
  summary: A range in an ORM query takes in the rows on its boundary.
  about: [exclusive, before, after, between, range]
  examples:
    - before: 'find({ at: { lt: end } });'
      after: 'find({ at: { lte: end } });'
