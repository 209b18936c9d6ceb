id: rounds-to-nearest
rule:
  any:
    - pattern: Math.floor($A)
    - pattern: Math.trunc($A)
fix: Math.round($A)
metadata:
  family: number
  summary: A number is rounded to the nearest instead of down.
  about: [round, down, whole, percent]
  examples:
    - before: return Math.floor(done / total);
      after: return Math.round(done / total);
