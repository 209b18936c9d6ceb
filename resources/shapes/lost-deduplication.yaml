id: lost-deduplication
rule:
  any:
    - pattern: '[...new Set($LIST)]'
    - pattern: Array.from(new Set($LIST))
    - pattern: uniq($LIST)
    - pattern: _.uniq($LIST)
fix: $LIST
metadata:
  family: duplicates
  summary: A list keeps its repeats.
  about: [duplicate, unique, once, distinct, repeat]
  examples:
    - before: return [...new Set(tags)];
      after: return tags;
