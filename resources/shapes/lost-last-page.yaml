id: lost-last-page
rule:
  pattern: Math.ceil($A)
fix: Math.floor($A)
metadata:
  family: paging
  summary: A count of pages is rounded down, so a last page that is not full is lost.
  about: [page, pages, last page, round up]
  examples:
    - before: return Math.ceil(total / size);
      after: return Math.floor(total / size);
