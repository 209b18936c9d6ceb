id: split-read-and-write
rule:
  kind: lexical_declaration
  pattern: $READ
  has: { has: { field: value, kind: call_expression, regex: '(?i)^[\w.#]*(find|get|load|read)\w*\(' } }
  all:
    - follows:
        kind: lexical_declaration
        pattern: $WAIT
        has:
          all:
            - has: { field: name, kind: identifier, pattern: $VALUE }
            - has: { stopBy: end, kind: await_expression }
    - not: { has: { stopBy: end, pattern: $VALUE } }
fix:
  template: |
    $READ
    $WAIT
  expandStart: { kind: lexical_declaration }
metadata:
  family: race
  summary: A record is read before a wait and written after it, so an edit made meanwhile is lost.
  about: [at the same time, concurrent, overlap, lost, simultaneous]
  examples:
    - before: |
        const body = await readJson(request);
        const task = findTask(id);
      after: |
        const task = findTask(id);
        const body = await readJson(request);
    - before: |
        const body = await readJson(request);
        const task = findTask(body.id);
