id: lost-trim
rule:
  any:
    - pattern: $TEXT.trim()
    - pattern: $TEXT?.trim()
fix: $TEXT
metadata:
  family: text
  summary: Spaces around text are no longer removed.
  about: [trim, spaces, whitespace, blank]
  examples:
    - before: return query.name?.trim();
      after: return query.name;
