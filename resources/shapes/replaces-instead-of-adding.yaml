id: replaces-instead-of-adding
rule:
  kind: array
  pattern: '[...$_, ...$NEW]'
fix: $NEW
metadata:
  family: data
  summary: New items replace a list instead of joining it.
  about: [add, append, keep, existing]
  examples:
    - before: return [...task.tags, ...tags];
      after: return tags;
