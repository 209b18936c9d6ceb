id: lost-optional-field
rule:
  kind: if_statement
  not: { has: { field: alternative, kind: else_clause } }
  all:
    - has:
        field: condition
        regex: ^\(\s*([\w.]+|(typeof\s*\(?)?[\w.]+\)?\s*!==?\s*['"]?undefined['"]?)\s*\)$
    - has:
        field: consequence
        regex: ^\{?\s*\w+(\.\w+|\[[^\]\n]+\])\s*=[^=;\n][^;\n]*;?\s*\}?$
fix: ''
metadata:
  family: filter
  summary: An optional field or filter that the caller gave is not used.
  about: [optional, filter, update, field]
  examples:
    - before: |
        if (input.title !== undefined) note.title = input.title;
        save(note);
      after: save(note);
    - before: if (count > 3) note.isLong = true;
