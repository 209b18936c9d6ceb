id: lost-transaction
rule:
  pattern: await $RUN(() => $WORK)
constraints:
  RUN: { regex: (?i)(transaction|withLock|runExclusive|atomic)$ }
  WORK: { kind: call_expression, regex: \.map\( }
fix: $WORK
metadata:
  family: race
  summary: Several writes are no longer all or nothing.
  about: [all or nothing, atomic, transaction, none]
  examples:
    - before: return await db.transaction(() => ids.map(close));
      after: return ids.map(close);
