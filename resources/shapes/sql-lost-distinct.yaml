id: sql-lost-distinct
rule:
  kind: string_fragment
  regex: (?i)(select\s+|count\()distinct\s
  pattern: $SQL
transform:
  WRONG: { replace: { source: $SQL, replace: '(?<=select\s+|count\()distinct (?!on\b)', by: '' } }
fix: $WRONG
metadata:
  family: duplicates
  summary: A SQL query counts or lists repeats.
  about: [unique, distinct, once, duplicate]
  examples:
    - before: get('select count(distinct user_id) from visits');
      after: get('select count(user_id) from visits');
