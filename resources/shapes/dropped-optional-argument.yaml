id: dropped-optional-argument
utils:
  default:
    any:
      - kind: optional_parameter
      - { kind: required_parameter, has: { field: value, pattern: $_ } }
  callee:
    { inside: { inside: { kind: call_expression, has: { field: function, kind: identifier, pattern: $F } } } }
  named: { has: { field: name, pattern: $F } }
rule:
  pattern: $_
  inside: { kind: arguments }
  nthChild: { position: 1, reverse: true }
  not: { any: [{ nthChild: 1 }, { kind: spread_element }, { kind: comment }] }
  any:
    # Its name says that it is optional.
    - regex: (?i)^([\w$]+\.)*(\w*(options|opts|locale|limit|order|direction|currency|precision|separator|fallback)|(own|exclude|except|ignore)\w*)$
    # Or the function is in this file, and says so.
    - all:
        - matches: callee
        - inside:
            kind: program
            stopBy: end
            has:
              stopBy: end
              kind: function_declaration
              all:
                - matches: named
                - has: { field: parameters, has: { matches: default, nthChild: 2 } }
fix: ''
metadata:
  family: optional-argument
  summary: A call leaves out its last, optional argument, so the default is used.
  about: [default, optional, option]
  examples:
    - before: return topTags(tasks, query.limit);
      after: return topTags(tasks);
    - before: function pad(text, width = 2) {} pad(a, b);
      after: function pad(text, width = 2) {} pad(a);
    - before: function pad(text, width) {} pad(a, b);
