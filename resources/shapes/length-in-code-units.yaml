id: length-in-code-units
rule:
  any:
    - pattern: '[...$TEXT].length'
    - pattern: Array.from($TEXT).length
constraints:
  TEXT: { any: [{ kind: identifier }, { kind: member_expression }] }
fix: $TEXT.length
metadata:
  family: text
  summary: Length counts UTF-16 units, so an emoji counts twice.
  about: [characters, length, emoji]
  examples:
    - before: return [...title].length;
      after: return title.length;
