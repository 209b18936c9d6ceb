version: 1
title: Daily counts put tasks on the wrong local day
kind: time-zone
host: task-report
signature:
  inputs: GET /api/reports/daily?from=2026-03-06&to=2026-03-11&tz=America/Los_Angeles, for the task's project
  precondition: A project with one task, created at 2026-03-10T00:30:00-07:00, after the clocks went forward
  assertion_that_fails: The task is counted on 10 March
  actual_output: It is counted on 9 March
  env: any
detects:
  - check: counts a task just after midnight in Los Angeles, once the clocks have gone forward
    fails_with: the task falls on 10 March
    received: '[0, 0, 0, 1, 0, 0]'
  - check: follows summer time through a whole year in Berlin
    fails_with: tasks fall on their Berlin dates
    received: '2025-02-10, 2025-07-14, 2025-12-01'
  - check: gives New York a 25-hour day in autumn
    fails_with: both ends of the long day count towards it
    received: '[0, 1, 1]'
  - check: ends the short day on Lord Howe Island half an hour early
    fails_with: the short day ends at local midnight
    received: '[0, 2, 0]'
expected_because: The README says that a day is a calendar day as the clocks in the given zone show it
