id: lost-normalization
rule:
  pattern: $TEXT.normalize($$$)
constraints:
  TEXT: { not: { regex: ^(path|posix)$ } }
fix: $TEXT
metadata:
  family: text
  summary: Text is no longer brought to one Unicode form, so accents spoil a match.
  about: [accent, unicode, diacritic]
  examples:
    - before: return text.normalize('NFKD');
      after: return text;
