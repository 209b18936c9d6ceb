id: first-for-last
rule:
  kind: property_identifier
  regex: ^lastIndexOf$
fix: indexOf
metadata:
  family: text
  summary: Text is cut at the first separator instead of the last.
  about: [last, separator, extension]
  examples:
    - before: return name.lastIndexOf('.');
      after: return name.indexOf('.');
