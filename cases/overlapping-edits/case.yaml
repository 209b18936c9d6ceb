version: 1
title: An acknowledged change is lost when two edits overlap
kind: lost-update
host: task-report
signature:
  inputs: >-
    Send the headers of a PATCH that sets a task's assignee. Send a whole PATCH that sets its priority to
    urgent, and wait for the 200. Send the first body, then read the task
  precondition: A task of normal priority
  assertion_that_fails: The task has the new assignee and is urgent
  actual_output: Both edits answer 200, but the priority is back to normal
  env: any
detects:
  - check: keeps a priority raised during a slow assignment
    fails_with: both changes are kept
    received: 'chen, normal'
  - check: keeps a single edit and a bulk edit made during a slow rename
    fails_with: every acknowledged field is kept
    received: 'new title, old notes, todo'
  - check: adds up time that two people log at once
    fails_with: both amounts of time are counted
    received: '25'
  - check: does not bring back a tag removed while another was being added
    fails_with: the removed tag stays removed
    received: 'blocked, review'
  - check: lets only one of two overlapping edits of the same version through
    fails_with: one conditional edit is refused
    received: '200, 200'
expected_because: The README says that when several people edit a task at once, all their changes are kept
