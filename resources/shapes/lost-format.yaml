id: lost-format
rule:
  pattern: $SCHEMA.$METHOD()
constraints:
  METHOD:
    regex: ^(email|url|uri|uuid|int|integer|positive|nonnegative|nonempty|lowercase|uppercase|isEmail|isURL|isUUID|isInt|isNumeric|notEmpty)$
  SCHEMA: { kind: call_expression }
fix: $SCHEMA
metadata:
  family: validation
  summary: A schema no longer holds a value to its format.
  about: [valid, format, must be, email, whole number]
  examples:
    - before: return Joi.string().email().required();
      after: return Joi.string().required();
    - before: return page.url();
