id: lost-case-folding
rule:
  any:
    - pattern: $TEXT.$FOLD()
    - pattern: $TEXT?.$FOLD()
constraints:
  FOLD: { regex: ^to(Locale)?(Lower|Upper)Case$ }
fix: $TEXT
metadata:
  family: text
  summary: Text is no longer brought to one letter case.
  about: [case, capital, lower, upper, insensitive]
  examples:
    - before: return name.toLowerCase().includes(term);
      after: return name.includes(term);
