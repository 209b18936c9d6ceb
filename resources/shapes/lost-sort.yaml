id: lost-sort
rule:
  any:
    - pattern: $LIST.sort($$$)
    - pattern: $LIST.toSorted($$$)
    - pattern: $LIST.orderBy($$$)
fix: $LIST
metadata:
  family: order
  summary: A list is no longer sorted.
  about: [sort, order, alphabetical, newest, oldest]
  examples:
    - before: return names.sort(byName);
      after: return names;
