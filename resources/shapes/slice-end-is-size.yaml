id: slice-end-is-size
rule:
  pattern: $LIST.slice($START, $START + $SIZE)
fix: $LIST.slice($START, $SIZE)
metadata:
  family: paging
  summary: The end of a slice is taken for its length, so only the first page is right.
  about: [page, offset, paging, pagination]
  examples:
    - before: return items.slice(start, start + size);
      after: return items.slice(start, size);
