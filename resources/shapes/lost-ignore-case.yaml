id: lost-ignore-case
rule:
  any:
    - { kind: string_fragment, regex: (?i)\silike\s }
    - { kind: regex_flags, regex: ^i. }
    - { kind: regex_flags, regex: .i }
  pattern: $TEXT
transform:
  WRONG: { replace: { source: $TEXT, replace: '(?<=\s)i(?=like\s)|(?<=^[a-z]*)i(?=[a-z]*$)', by: '' } }
fix: $WRONG
metadata:
  family: text
  summary: A search in SQL or by a regular expression now minds letter case.
  about: [case, capital, insensitive, search]
  examples:
    - before: query('where name ilike $1');
      after: query('where name like $1');
    - before: return text.match(/word/gi);
      after: return text.match(/word/g);
