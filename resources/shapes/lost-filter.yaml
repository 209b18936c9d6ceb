id: lost-filter
rule:
  any:
    - pattern: $LIST.filter($_)
    - pattern: $LIST.andWhere($$$)
fix: $LIST
metadata:
  family: filter
  summary: A list keeps the items that should have been left out.
  about: [only, filter, exclude, left out, ignored]
  examples:
    - before: return tasks.filter(isOpen).length;
      after: return tasks.length;
