version: 1
title: # the symptom in one line
host: __HOST__
signature:
  inputs: # the exact requests or actions
  precondition: cold # the state needed first, or "cold"
  assertion_that_fails: # what should happen
  actual_output: # what happens
  env: any # what it depends on, or "any"
detects: # every check not listed here is a control
  - check: shows the bug # the test's title
    fails_with: the right value # text in the failed assertion's own message
    # received: "[2, 8, 2]"    # optional: pins the wrong value too
# expected_because: why the clean behavior is the right one
