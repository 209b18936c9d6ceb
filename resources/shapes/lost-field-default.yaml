id: lost-field-default
rule:
  kind: object_assignment_pattern
  has: { field: left, pattern: $NAME }
  inside: { inside: { kind: variable_declarator } }
  not: { has: { field: right, any: [{ kind: array }, { kind: object }] } }
fix: $NAME
metadata:
  family: default
  summary: A field that was left out no longer gets its default.
  about: [default, optional, omitted]
  examples:
    - before: const { sort = 'name' } = query;
      after: const { sort } = query;
