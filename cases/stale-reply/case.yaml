version: 1
title: A report answers with old figures after a change was saved
kind: stale-read
host: task-report
signature:
  inputs: >-
    Send the headers of a PATCH that marks a task done. Read the project's summary. Send the body and wait
    for the 200, then read the summary again
  precondition: A project with one open task
  assertion_that_fails: The second summary has 0 open and 1 done
  actual_output: It answers 200 with 1 open and 0 done, until something else is changed
  env: any
detects:
  - check: a summary read while a task is being finished shows it afterwards
    fails_with: the finished task is no longer open
    received: '1'
  - check: daily counts read while a task is being created include it afterwards
    fails_with: the new task is in the daily counts
    received: '0'
  - check: a workload read during a bulk handover shows it afterwards
    fails_with: the workload names the new assignee
    received: 'amara'
  - check: a summary read while time is being logged includes it afterwards
    fails_with: the logged time is in the summary
    received: '15'
  - check: the page no longer counts a postponed task as overdue
    fails_with: the page counts what is overdue now
    received: '2'
expected_because: The README says that once a change has been acknowledged, every report includes it
