id: cache-key-omits-suffix
rule:
  kind: template_string
  pattern: $KEY
  inside:
    any:
      - { kind: variable_declarator, has: { field: name, regex: '(?i)^(cache_?)?key$' } }
      - { kind: arguments, inside: { has: { field: function, regex: '(?i)(cache|memo)\w*\.\w+$' } } }
transform:
  SHORT: { replace: { source: $KEY, replace: '(?<=\$\{.*)[-:|/_]\$\{[^{}]+\}(?=`$)', by: '' } }
fix: $SHORT
metadata:
  family: cache
  summary: A cache key made of text leaves out its last part.
  about: [cache, stale, each, per]
  examples:
    - before: const key = `stats:${site}:${unit}`;
      after: const key = `stats:${site}`;
