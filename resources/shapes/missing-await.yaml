id: missing-await
rule:
  pattern: await $CALL
  # Where the result is used, the mistake would show at once.
  inside: { kind: expression_statement }
fix: $CALL
metadata:
  family: async
  summary: The code goes on before its work is done.
  about: [saved, persist, before, wait, durable]
  examples:
    - before: await db.write();
      after: db.write();
    - before: const row = await db.read();
