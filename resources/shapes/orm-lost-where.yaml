id: orm-lost-where
rule:
  pattern: $QUERY.where($$$)
constraints:
  QUERY: { kind: call_expression }
fix: $QUERY
metadata:
  family: filter
  summary: A query builder loses a condition, and so acts on other rows too.
  about: [only, filter, own, belong]
  examples:
    - before: return db.update(notes).set(changes).where(eq(notes.id, id));
      after: return db.update(notes).set(changes);
