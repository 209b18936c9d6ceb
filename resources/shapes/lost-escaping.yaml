id: lost-escaping
rule:
  pattern: $ESCAPE($TEXT)
constraints:
  ESCAPE: { regex: '(?i)(^|\.)(escape\w*|saniti[sz]e\w*|(en|de)codeURI(Component)?|quote\w*)$' }
fix: $TEXT
metadata:
  family: escaping
  summary: Text is used without being escaped or decoded.
  about: [escape, encode, special character, literal]
  examples:
    - before: return new RegExp(escapeRegExp(term));
      after: return new RegExp(term);
