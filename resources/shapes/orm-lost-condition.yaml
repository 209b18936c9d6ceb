id: orm-lost-condition
rule:
  any: [{ kind: pair }, { kind: shorthand_property_identifier }]
  inside:
    kind: object
    has: { nthChild: 2 }
    inside:
      any:
        - { kind: pair, has: { field: key, regex: ^where$ } }
        - { kind: variable_declarator, has: { field: name, regex: ^where$ } }
        - kind: arguments
          regex: ^\(\s*\{
          inside: { has: { field: function, regex: \.(where|find|findOne|countDocuments)$ } }
fix: ''
metadata:
  family: filter
  summary: An ORM query loses one of its conditions.
  about: [only, filter, own, deleted, belong]
  examples:
    - before: 'findMany({ where: { userId, deletedAt: null } });'
      after: ['findMany({ where: { deletedAt: null } });', 'findMany({ where: { userId } });']
