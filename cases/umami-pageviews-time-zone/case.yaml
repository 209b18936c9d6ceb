version: 1
title: Daily views ignore the viewer's time zone
kind: time-zone
host: umami # your clone of umami-software/umami; written for `dev` at a7a0d73dd
plant:
  shape: dropped-time-zone
  file: src/queries/sql/pageviews/getPageviewStats.ts
  function: relationalQuery
signature:
  inputs: GET /api/websites/<id>/pageviews with unit=day and timezone=America/Chicago
  precondition: A website with one view, at 21:00 on 10 February 2026 in Chicago
  assertion_that_fails: The view is counted on 10 February
  actual_output: It is counted on 11 February
  env: any
detects:
  - check: counts days in Los Angeles
    fails_with: views per day in Los Angeles
    received: '1, 3, 2'
  - check: counts days in Tokyo
    fails_with: views per day in Tokyo
    received: '1, 3, 2'
  - check: starts a day at midnight in Dubai
    fails_with: views per day in Dubai
    received: '1, 3, 2'
expected_because: The route takes a time zone, and the sessions in the same reply are counted by its days
