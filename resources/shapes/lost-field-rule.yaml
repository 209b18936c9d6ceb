id: lost-field-rule
rule:
  kind: pair
  regex: '^((trim|lowercase|uppercase|unique|required): true|allowNull: false|(min|max)([lL]ength|imum|Items)?: \d+)$'
  inside: { kind: object, has: { kind: pair, regex: '^type:' } }
fix: ''
metadata:
  family: validation
  summary: A field of a model or a schema loses one of its rules.
  about: [required, unique, trim, lowercase, at most, at least]
  examples:
    - before: 'return { name: { type: String, trim: true } };'
      after: 'return { name: { type: String } };'
    - before: 'return { size: { max: 3, step: 1 } };'
