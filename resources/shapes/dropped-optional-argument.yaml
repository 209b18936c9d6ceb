id: dropped-optional-argument
names:
  takes-default:
    kind: identifier
    inside:
      kind: function_declaration
      field: name
      has:
        field: parameters
        has:
          nthChild: 2
          any:
            - kind: optional_parameter
            - { kind: required_parameter, has: { field: value, pattern: $_ } }
utils:
  last:
    nthChild: { position: 1, reverse: true }
    not: { any: [{ nthChild: 1 }, { kind: spread_element }, { kind: comment }] }
rule:
  any:
    # Its name says that it is optional.
    - all:
        - any: [{ kind: identifier }, { kind: member_expression }]
        - regex: (?i)^([\w$]+\.)*(\w*(options|opts|locale|limit|order|direction|currency|precision|separator|fallback)|(own|exclude|except|ignore)\w*)$
        - inside: { kind: arguments }
        - matches: last
    # Or the function is in this file, and says so.
    - all:
        - pattern: $_
        - inside:
            kind: arguments
            inside:
              { kind: call_expression, has: { field: function, kind: identifier, matches: takes-default } }
        - matches: last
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
