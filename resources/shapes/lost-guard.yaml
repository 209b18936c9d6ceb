id: lost-guard
rule:
  kind: if_statement
  not:
    any:
      - has: { kind: else_clause }
      # Without a test of type or presence the code would only crash.
      - has: { field: condition, regex: '^\(![\w.]+\)$|typeof |isArray|undefined|instanceof' }
  has:
    field: consequence
    any:
      - regex: '^\{?\s*(throw\b|continue\b|return;?\s*\}?$)'
      - regex: '^\{?\s*return\b.*(?i:\b4\d\d\b|bad_?request|forbidden|unauthori[sz]ed|conflict)'
fix: ''
metadata:
  family: validation
  summary: Input that was refused or skipped is now let through.
  about: [must, refuse, invalid, error, cannot]
  examples:
    - before: |
        if (to < from) throw invalid('to');
        run();
      after: run();
