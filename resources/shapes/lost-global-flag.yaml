id: lost-global-flag
rule:
  kind: regex
  regex: /[a-z]*g[a-z]*$
  pattern: $REGEX
  inside: { kind: arguments, inside: { has: { field: function, regex: \.replace$ } } }
transform:
  ONCE: { replace: { source: $REGEX, replace: 'g(?=[a-z]*$)', by: '' } }
fix: $ONCE
metadata:
  family: text
  summary: A regular expression replaces only its first match.
  about: [every, all, each, spaces]
  examples:
    - before: return name.replace(/\s+/g, '-');
      after: return name.replace(/\s+/, '-');
