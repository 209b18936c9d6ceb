id: some-for-every
rule:
  pattern: $LIST.every($TEST)
fix: $LIST.some($TEST)
metadata:
  family: condition
  summary: One item that passes is enough, where all must.
  about: [all, every, each]
  examples:
    - before: return terms.every(matches);
      after: return terms.some(matches);
