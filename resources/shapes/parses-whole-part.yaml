id: parses-whole-part
rule:
  any:
    - pattern: Number($TEXT)
    - pattern: parseFloat($TEXT)
    - pattern: Number.parseFloat($TEXT)
constraints:
  TEXT: { regex: '(?i)value|text|raw|input|query|param|price|amount|str' }
fix: parseInt($TEXT, 10)
metadata:
  family: number
  summary: A number loses its fraction, and text that only starts with digits passes for one.
  about: [number, decimal, fraction, numeric]
  examples:
    - before: return Number(value);
      after: return parseInt(value, 10);
