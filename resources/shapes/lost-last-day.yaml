id: lost-last-day
rule:
  pattern: $ADD($DATE, 1)
constraints:
  ADD: { regex: (?i)(add|plus)_?days?$ }
fix: $DATE
metadata:
  family: off-by-one
  summary: A range of days ends when its last day starts.
  about: [inclusive, whole day, range, both]
  examples:
    - before: const end = startOf(addDays(to, 1));
      after: const end = startOf(to);
