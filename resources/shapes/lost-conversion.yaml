id: lost-conversion
rule:
  any:
    - pattern: parseInt($VALUE)
    - pattern: parseInt($VALUE, 10)
    - pattern: parseFloat($VALUE)
    - pattern: Number($VALUE)
    - pattern: Boolean($VALUE)
  # In arithmetic or a comparison, JavaScript would convert it anyway.
  inside: { kind: pair, field: value }
constraints:
  VALUE: { not: { regex: ^process\.env } }
fix: $VALUE
metadata:
  family: number
  summary: A value is passed on as it came, and not as the type that it should have.
  about: [number, integer, boolean, type]
  examples:
    - before: 'return { price: parseInt(row.price) };'
      after: 'return { price: row.price };'
    - before: return Number(text) + 1;
