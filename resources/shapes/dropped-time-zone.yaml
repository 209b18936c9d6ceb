id: dropped-time-zone
rule:
  any: [{ kind: identifier }, { kind: member_expression }]
  regex: (?i)(^|\.|[a-z]_?)time_?zone$|(^|\.)(tz|zone)$
  inside: { kind: arguments }
  nthChild: { position: 1, reverse: true }
  not: { nthChild: 1 }
fix: ''
metadata:
  family: time-zone
  summary: A call leaves out the time zone, so the default zone is used.
  about: [time zone, timezone, tz, local day, local time]
  examples:
    - before: return startOfDay(date, query.tz);
      after: return startOfDay(date);
    - before: return isValid(timeZone);
