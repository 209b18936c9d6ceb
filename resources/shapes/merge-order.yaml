id: merge-order
rule:
  kind: object
  pattern: '{ ...$OLD, ...$NEW }'
constraints:
  OLD: { not: { has: { stopBy: end, kind: object } } }
fix: '{ ...$NEW, ...$OLD }'
metadata:
  family: data
  summary: Two objects are merged the wrong way round, so old values win.
  about: [update, change, override, patch]
  examples:
    - before: return { ...task, ...changes };
      after: return { ...changes, ...task };
    - before: |
        return {
          ...task,
          ...changes,
        };
      after: |
        return {
          ...changes,
          ...task,
        };
