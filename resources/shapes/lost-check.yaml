id: lost-check
rule:
  kind: expression_statement
  regex: ^(await )?(this\.#?)?(require|assert|ensure|check|validate|verify)[A-Z]\w*\(
  has:
    {
      any:
        [{ kind: await_expression }, { kind: call_expression, has: { field: function, regex: '^[\w.#]+$' } }],
    }
fix: ''
metadata:
  family: validation
  summary: One path forgets a check that the others make.
  about: [must, refuse, cannot, conflict, already]
  examples:
    - before: |
        requireFreeName(name);
        save(name);
      after: save(name);
