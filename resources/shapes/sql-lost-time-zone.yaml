id: sql-lost-time-zone
rule:
  kind: template_string
  pattern: $SQL
transform:
  WRONG:
    replace:
      source: $SQL
      replace: (?:, *| at time zone )'\$\{[\w.]*(?:time_?zone|tz)\}'
      by: ''
fix: $WRONG
metadata:
  family: time-zone
  summary: A date function in SQL leaves out the time zone, so the database's own is used.
  about: [time zone, timezone, tz, local day, local time]
  examples:
    - before: return `date_trunc('day', ${column} at time zone '${zone.tz}')`;
      after: return `date_trunc('day', ${column})`;
    - before: return `toDate(${column}, '${timezone}')`;
      after: return `toDate(${column})`;
    - before: return `toDate(${column}, '${format}')`;
