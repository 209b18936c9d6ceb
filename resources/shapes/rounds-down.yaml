id: rounds-down
rule:
  pattern: Math.round($A)
fix: Math.floor($A)
metadata:
  family: number
  summary: A number is rounded down instead of to the nearest.
  about: [round, nearest, decimal]
  examples:
    - before: return Math.round(hours * 10) / 10;
      after: return Math.floor(hours * 10) / 10;
