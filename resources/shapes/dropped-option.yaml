id: dropped-option
utils:
  setting:
    kind: pair
    has: { field: value, any: [{ kind: 'true' }, { kind: 'false' }, { kind: number }] }
rule:
  any:
    - matches: setting
      inside: { kind: object, has: { nthChild: 2 }, inside: { kind: arguments } }
    - kind: shorthand_property_identifier
      regex: (?i)sort|order|page|limit|offset|embed|include|filter|locale|unit|search
      inside: { kind: object, has: { nthChild: 2 }, inside: { kind: arguments } }
    - kind: object
      has: { matches: setting }
      not: { has: { nthChild: 2 } }
      inside: { kind: arguments }
      nthChild: { position: 1, reverse: true }
  not:
    inside:
      stopBy: { kind: call_expression }
      kind: call_expression
      has: { field: function, regex: '\b(json|send|stringify|set[A-Z]\w*|use[A-Z]\w*)$' }
fix: ''
metadata:
  family: optional-argument
  summary: A call leaves out one of its options, so the default is used.
  about: [default, option, at most, at least, maximum, minimum]
  examples:
    - before: 'return text({ min: 1, max: size });'
      after: 'return text({ max: size });'
    - before: 'return list({ includeArchived: true });'
      after: return list();
    - before: 'res.json({ ok: true });'
