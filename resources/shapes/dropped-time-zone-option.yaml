id: dropped-time-zone-option
rule:
  any: [{ kind: pair }, { kind: shorthand_property_identifier }]
  regex: (?i)^(time_?zone|tz|zone)\b
  inside: { kind: object, has: { nthChild: 2 }, inside: { kind: arguments } }
fix: ''
metadata:
  family: time-zone
  summary: The options of a call leave out the time zone.
  about: [time zone, timezone, tz, local day, local time]
  examples:
    - before: "return format(date, { timeZone, dateStyle: 'short' });"
      after: "return format(date, { dateStyle: 'short' });"
