id: prefix-for-anywhere
rule:
  any:
    - pattern: $TEXT.startsWith($PART)
    - pattern: $TEXT.endsWith($PART)
fix: $TEXT.includes($PART)
metadata:
  family: text
  summary: Text matches anywhere, when only its start or end should count.
  about: [starts with, startsWith, ends with, endsWith, prefix, suffix]
  examples:
    - before: return name.startsWith(prefix);
      after: return name.includes(prefix);
