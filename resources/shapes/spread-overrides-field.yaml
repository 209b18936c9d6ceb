id: spread-overrides-field
rule:
  kind: object
  pattern: '{ ...$GIVEN, $FIELD }'
constraints:
  GIVEN: { not: { regex: '^[A-Z_]+$' } }
  FIELD: { any: [{ kind: pair }, { kind: shorthand_property_identifier }], not: { regex: \n } }
fix: '{ $FIELD, ...$GIVEN }'
metadata:
  family: data
  summary: A field that the server sets can be overwritten by what it was given.
  about: [id, ignored, generated, cannot be set, read-only]
  examples:
    - before: return { ...body, id };
      after: return { id, ...body };
