id: dropped-time-zone-only-option
rule:
  kind: object
  regex: (?i)^\{\s*(time_?zone|tz|zone)\s*(:[^,]+)?,?\s*\}$
  inside: { kind: arguments }
  nthChild: { position: 1, reverse: true }
fix: ''
metadata:
  family: time-zone
  summary: A call leaves out its only option, the time zone.
  about: [time zone, timezone, tz, local day, local time]
  examples:
    - before: return date.toLocaleDateString(locale, { timeZone });
      after: return date.toLocaleDateString(locale);
    - before: "return format(date, { timeZone, dateStyle: 'short' });"
