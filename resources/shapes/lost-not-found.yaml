id: lost-not-found
rule:
  kind: if_statement
  not: { has: { kind: else_clause } }
  all:
    # Nothing was changed or deleted. Without a test of presence, most code would only crash.
    - has: { field: condition, regex: '(?i)affected|count|changes|deleted|updated|removed' }
    - has: { field: consequence, regex: '(?is)^\{?\s*(return|throw)\b.*(\b404\b|not_?found)' }
fix: ''
metadata:
  family: validation
  summary: A write to something that does not exist is reported as done.
  about: [not found, '404', exist, missing]
  examples:
    - before: |
        if (result.deletedCount === 0) return res.sendStatus(404);
        res.sendStatus(204);
      after: res.sendStatus(204);
    - before: if (!note) return res.sendStatus(404);
