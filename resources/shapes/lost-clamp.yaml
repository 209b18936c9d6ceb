id: lost-clamp
rule:
  pattern: $CLAMP($VALUE, $_, $_)
constraints:
  CLAMP: { regex: (?i)clamp$ }
fix: $VALUE
metadata:
  family: clamp
  summary: A value is no longer kept inside its range.
  about: [at most, at least, between, range, nearest, clamp]
  examples:
    - before: const size = clamp(asked ?? 20, 1, 100);
      after: const size = asked ?? 20;
