id: sql-lost-order
rule:
  kind: string_fragment
  regex: (?i)\sorder by\s
  pattern: $SQL
transform:
  WRONG:
    replace:
      source: $SQL
      # The last key of several, or else the only one.
      replace: '(?:(?<=\sorder by [\w.", ]+), [\w."]+|\s+order by [\w."]+)(?: asc| desc)?(?=\s*(?:$|\)|;|limit\b))'
      by: ''
fix: $WRONG
metadata:
  family: order
  summary: A SQL query loses its order, or the key that breaks ties.
  about: [sort, order, newest, oldest, tie]
  examples:
    - before: all('SELECT * FROM t ORDER BY name DESC LIMIT 5');
      after: all('SELECT * FROM t LIMIT 5');
    - before: all('SELECT * FROM t ORDER BY name, id');
      after: all('SELECT * FROM t ORDER BY name');
