id: lost-required-field
rule:
  kind: pair
  has:
    field: value
    regex: '^\{\s*(presence|required): true,?\s*\}$'
  inside: { kind: object, has: { nthChild: 2 } }
fix: ''
metadata:
  family: validation
  summary: A field is missing from the rules that say which are required.
  about: [required, must, missing]
  examples:
    - before: 'return { name: { presence: true }, age: { numericality: true } };'
      after: 'return { age: { numericality: true } };'
