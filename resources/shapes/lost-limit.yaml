id: lost-limit
rule:
  any:
    - pattern: $LIST.slice(0, $MOST)
    - pattern: $LIST.limit($MOST)
    - pattern: $LIST.take($MOST)
constraints:
  MOST: { regex: (?i)limit|max|size|count|top }
fix: $LIST
metadata:
  family: paging
  summary: A list is no longer cut to its limit.
  about: [limit, at most, top, first]
  examples:
    - before: return ranked.slice(0, limit);
      after: return ranked;
    - before: return stamp.slice(0, 10);
